"""The options of modules that work through Airflow's own Python."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  release:
    description: Folder of the Airflow release whose Python does the work.
    type: str
    required: true
  environment:
    description: The environment of Airflow's processes.
    type: dict
    default: {}
"""
