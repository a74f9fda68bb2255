---
DOCUMENTATION:
  name: hex_escaped
  short_description: Write every byte but letters and digits as a hexadecimal escape
  version_added: 0.1.0
  description:
    - Redis's double quotes and nginx's regular expressions both read the result as the text itself.
  options:
    _input:
      description: Any text.
      type: str
      required: true

EXAMPLES: |
  quoted: "{{ token | lineage.stack.hex_escaped }}"

RETURN:
  _value:
    description: The text to write.
    type: str
