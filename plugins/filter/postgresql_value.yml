---
DOCUMENTATION:
  name: postgresql_value
  short_description: Quote a value for postgresql.conf
  version_added: 0.1.0
  description:
    - True and false become C(on) and C(off).
  options:
    _input:
      description: The setting's value.
      type: raw
      required: true

EXAMPLES: |
  quoted: "{{ search_path | lineage.stack.postgresql_value }}"

RETURN:
  _value:
    description: The text to write.
    type: str
