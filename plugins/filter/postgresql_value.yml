---
DOCUMENTATION:
  name: postgresql_value
  short_description: "Internal: quote a value for postgresql.conf"
  version_added: 0.1.0
  description: True and false become C(on) and C(off).
