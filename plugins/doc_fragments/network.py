"""The option of modules that download."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  network:
    description: Environment variables for the proxy, and for the package index or the bundle's wheels.
    type: dict
    default: {}
"""
