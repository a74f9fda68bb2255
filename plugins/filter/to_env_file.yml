---
DOCUMENTATION:
  name: to_env_file
  short_description: "Internal: write variables as an environment file"
  version_added: 0.1.0
  description: systemd's C(EnvironmentFile) and a POSIX shell both read each value back unchanged.
