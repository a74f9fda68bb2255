"""The option of modules that save or restore."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  job:
    description: One component's data, and its archives.
    type: dict
    required: true
    suboptions:
      component: {description: Whose data., type: str, required: true, choices: [airflow, marquez]}
      environment: {description: The inventory's environment., type: str, required: true}
      connection: {description: How to reach the database., type: dict, required: true}
      folder: {description: Where the archives lie., type: str, required: true}
      keep: {description: How many stay., type: int, required: true}
      max_mb: {description: How much space they may take., type: int}
      recipients: {description: The keys that they are encrypted to., type: list, default: [], elements: str}
      copy_to: {description: Where rsync sends a copy., type: str}
      command: {description: A command that is given a copy., type: list, default: [], elements: str}
"""
