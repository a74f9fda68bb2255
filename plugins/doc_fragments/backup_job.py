"""The option of modules that save or restore."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  job:
    description: One entry of C(jobs) in the settings of the role C(backup).
    type: dict
    required: true
"""
