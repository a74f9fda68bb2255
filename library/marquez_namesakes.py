#!/usr/bin/python
"""List the datasets in Marquez that may be twins."""

from __future__ import annotations

DOCUMENTATION = r"""
module: marquez_namesakes
short_description: List the datasets that share a table's name with another
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Reads every page of every namespace. The role C(lineage_verify) picks the twins from the result.
  - Never fails. What kept it from reading on is part of the result.
attributes:
  check_mode:
    description: Only reads, so it runs as usual.
    support: full
  diff_mode:
    description: There is no change to show.
    support: none
options:
  marquez:
    description: Marquez's API.
    type: dict
    required: true
    suboptions:
      url:
        description: Its address, with any path prefix and without C(/api).
        type: str
        required: true
      username:
        description: A user who may read.
        type: str
      password:
        description: That user's password.
        type: str
      token:
        description: A bearer token, used in place of the login.
        type: str
      ca_cert:
        description: The CA to trust, as PEM text or as a path on the host that runs the module.
        type: str
      allow_http:
        description: Lets the login or token travel over C(http://) beyond loopback, which is otherwise refused.
        type: bool
        default: false
  timeout:
    description: The most seconds to read for.
    type: int
    default: 300
"""

EXAMPLES = r"""
- name: The datasets with a namesake are known
  lineage.stack.marquez_namesakes:
    marquez: {url: "http://127.0.0.1:5000"}
  register: namesakes
"""

RETURN = r"""
read:
  description: How many datasets were read.
  returned: always
  type: int
datasets:
  description: Those whose name ends in the same part as another's.
  returned: always
  type: list
  elements: dict
  sample: [{namespace: "postgres://db:5432", name: shop.orders, columns: id total, version: null}]
problem:
  description: Why not every dataset was read, or null.
  returned: always
  type: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module
from ansible_collections.lineage.stack.plugins.module_utils.verify.clock import Clock
from ansible_collections.lineage.stack.plugins.module_utils.verify.duplicates import namesakes
from ansible_collections.lineage.stack.plugins.module_utils.verify.options import SERVICE_OPTIONS, finish

ARGUMENTS = {
    "marquez": {"type": "dict", "required": True, "options": SERVICE_OPTIONS},
    "timeout": {"type": "int", "default": 300},
}


def main() -> None:
    module = Module(argument_spec=ARGUMENTS, supports_check_mode=True)
    finish(module, namesakes(module.params, Clock()))


if __name__ == "__main__":
    main()
