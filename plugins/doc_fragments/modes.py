"""Documentation that the modules share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Says what would change, also on a host where earlier tasks have installed nothing yet.
    support: full
  diff_mode:
    description: Shows what changes, without secrets.
    support: full
"""
