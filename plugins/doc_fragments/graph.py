"""The option of modules that read the graph."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  marquez:
    description: The Marquez whose graph is read. For the one that the host's monitor reads, its login is used.
    type: dict
    suboptions:
      url: {description: The address., type: str, required: true}
      token: {description: A bearer token., type: str}
      ca_cert: {description: The CA to trust as PEM text., type: str}
      reader: {description: A C(username) and a C(password) in place of the token., type: dict}
      proxy: {description: Environment variables., type: dict}
"""
