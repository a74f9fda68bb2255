"""The mark of modules that only this collection's roles call."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
author: Lineage Stack contributors (!UNKNOWN)
options: {}
notes:
  - This module is internal to the collection. Its options and results can change in any release.
"""
