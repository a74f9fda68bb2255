---
DOCUMENTATION:
  name: yaml_escaped
  short_description: Escape text for double quotes in YAML
  version_added: 0.1.0
  description:
    - Only letters, digits and backslashes remain, so a substitution before parsing finds nothing to act on.
  options:
    _input:
      description: Any text.
      type: str
      required: true

EXAMPLES: |
  quoted: "{{ password | lineage.stack.yaml_escaped }}"

RETURN:
  _value:
    description: The text to write.
    type: str
