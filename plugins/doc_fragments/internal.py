"""The mark of modules that only this collection's roles call."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
notes:
  - This module is internal to the collection. Its options and results can change in any release.
"""
