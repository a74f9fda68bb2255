"""The option through which an action hands its module a file."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  archive:
    description: The uploaded archive. The action sets it, once the module has asked for one.
    type: str
"""
