---
DOCUMENTATION:
  name: to_env_file
  short_description: Write variables as an environment file
  version_added: 0.1.0
  description:
    - systemd's C(EnvironmentFile) and a POSIX shell both read each value back unchanged.
  options:
    _input:
      description: Names and values.
      type: dict
      required: true

EXAMPLES: |
  quoted: "{{ {'PASSWORD': password} | lineage.stack.to_env_file }}"

RETURN:
  _value:
    description: The text to write.
    type: str
