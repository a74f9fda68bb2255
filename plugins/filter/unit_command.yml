---
DOCUMENTATION:
  name: unit_command
  short_description: "Internal: quote words for a command of a systemd unit"
  version_added: 0.1.0
  description: For C(ExecStart) and its kin. systemd expands neither a specifier nor a variable in the result.
