---
DOCUMENTATION:
  name: unit_words
  short_description: Quote words for a list setting of a systemd unit
  version_added: 0.1.0
  description:
    - For settings such as C(ReadWritePaths), in which systemd expands specifiers but no variables.
  options:
    _input:
      description: The words.
      type: list
      required: true

EXAMPLES: |
  quoted: "{{ ['/srv/my data'] | lineage.stack.unit_words }}"

RETURN:
  _value:
    description: The text to write.
    type: str
