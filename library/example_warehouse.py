#!/usr/bin/python
"""Create the tables of the examples' warehouse."""

from __future__ import annotations

DOCUMENTATION = r"""
module: example_warehouse
short_description: Create the tables of the examples' warehouse
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Runs the script, in one transaction, when one of its tables is missing. It refuses a database in which
    something else has created one of them.
extends_documentation_fragment: lineage.stack.modes
options:
  login:
    description: libpq's parameters, with C(host), C(port), C(dbname) and C(user).
    type: dict
    required: true
  script:
    description: SQL in which a line starts with C(CREATE TABLE IF NOT EXISTS schema.table) for each table.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Create the tables of the examples' warehouse
  lineage.stack.example_warehouse:
    login: {host: 127.0.0.1, port: 5432, dbname: shop, user: shop, password: '{{ vault_shop_password }}'}
    script: "{{ lookup('ansible.builtin.file', 'warehouse.sql') }}"
"""

RETURN = r"""
created:
  description: The tables that were missing.
  returned: success
  type: list
identity:
  description: Changes when a table is created again. Null in check mode while one is missing.
  returned: success
  type: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.examples import warehouse

ARGUMENTS = {
    "login": {"type": "dict", "required": True, "no_log": True},
    "script": {"type": "str", "required": True},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), warehouse)


if __name__ == "__main__":
    main()
