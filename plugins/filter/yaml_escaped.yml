---
DOCUMENTATION:
  name: yaml_escaped
  short_description: "Internal: escape text for double quotes in YAML"
  version_added: 0.1.0
  description: Only letters, digits and backslashes remain, so a substitution before parsing finds nothing to act on.
