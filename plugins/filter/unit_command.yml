---
DOCUMENTATION:
  name: unit_command
  short_description: Quote words for a command of a systemd unit
  version_added: 0.1.0
  description:
    - For C(ExecStart) and its kin. systemd expands neither a specifier nor a variable in the result.
  options:
    _input:
      description: The program and its arguments.
      type: list
      required: true

EXAMPLES: |
  quoted: "{{ ['/bin/echo', '100% of $HOME'] | lineage.stack.unit_command }}"

RETURN:
  _value:
    description: The text to write.
    type: str
