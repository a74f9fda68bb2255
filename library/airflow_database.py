#!/usr/bin/python
"""Inspect or migrate Airflow's metadata database."""

from __future__ import annotations

DOCUMENTATION = r"""
module: airflow_database
short_description: Inspect or migrate Airflow's metadata database
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Refuses a downgrade, a database that someone else filled, and a Fernet key that does not open it.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.airflow_release
options:
  state:
    description: V(rekeyed) encrypts the stored secrets with the first Fernet key.
    type: str
    required: true
    choices:
      - inspected
      - migrated
      - rekeyed
  database:
    description: libpq's parameters as C(metadata) and C(canary), and the list C(fernet_keys).
    type: dict
    required: true
  adopt:
    description: Accept a database that someone else filled.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Inspect or migrate Airflow's metadata database
  lineage.stack.airflow_database:
    release: /opt/airflow/current
    state: inspected
    database: '{{ database }}'
"""

RETURN = r"""
plan:
  description: What the database needed, out of none, install and upgrade. It is unknown in check mode without
    the release.
  returned: success
  type: str
version:
  description: The Airflow version that last migrated it, or null.
  returned: success
  type: str
resumed:
  description: Whether a migration began and did not end.
  returned: success
  type: bool
current:
  description: Whether it needs no migration, and the canary's database exists.
  returned: when the database was read
  type: bool
rekey:
  description: Whether the Fernet key has changed.
  returned: success
  type: bool
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.airflow import database

ARGUMENTS = {
    "release": {"type": "str", "required": True},
    "state": {"type": "str", "required": True, "choices": ["inspected", "migrated", "rekeyed"]},
    "database": {"type": "dict", "required": True, "no_log": True},
    "adopt": {"type": "bool", "default": False},
    "environment": {"type": "dict", "default": {}, "no_log": True},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), database)


if __name__ == "__main__":
    main()
