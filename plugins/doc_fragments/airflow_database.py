"""The option of modules that read Airflow's database."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  database:
    description: How to reach and to decrypt it.
    type: dict
    required: true
    suboptions:
      metadata: {description: libpq's parameters., type: dict, required: true}
      canary: {description: The same for the canary's database., type: dict, required: true}
      fernet_keys: {description: The current key first., type: list, required: true, elements: str}
"""
