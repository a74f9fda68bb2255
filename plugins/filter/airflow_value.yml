---
DOCUMENTATION:
  name: airflow_value
  short_description: Quote text for airflow.cfg
  version_added: 0.1.0
  description:
    - Doubles C(%) and indents further lines. Airflow still expands C($NAME), and strips the spaces around a value.
  options:
    _input:
      description: The option's value.
      type: str
      required: true

EXAMPLES: |
  quoted: "{{ '%(asctime)s' | lineage.stack.airflow_value }}"

RETURN:
  _value:
    description: The text to write.
    type: str
