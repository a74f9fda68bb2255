"""The option of modules that read Marquez."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  marquez:
    description: Marquez's API.
    type: dict
    required: true
    suboptions:
      url: {description: The address., type: str, required: true}
      username: {description: A user who may read., type: str}
      password: {description: That user's password., type: str}
      token: {description: A bearer token in place of the login., type: str}
      ca_cert: {description: The CA to trust., type: str}
      allow_http: {description: Lets the login travel unencrypted., type: bool, default: false}
"""
