#!/usr/bin/python

DOCUMENTATION = r"""
module: airflow_database
short_description: "Internal: inspect or migrate Airflow's metadata database"
description: Refuses a downgrade, a database that someone else filled, and a Fernet key that does not open it.
extends_documentation_fragment:
  [lineage.stack.internal, lineage.stack.modes, lineage.stack.airflow_release, lineage.stack.airflow_database]
options:
  state:
    description: V(reached) only logs in. V(rekeyed) encrypts the stored secrets with the first Fernet key.
    type: str
    required: true
    choices: [reached, inspected, migrated, rekeyed]
  adopt: {description: Accept a database that someone else filled., type: bool, default: false}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
plan:
  description: What the database needed, out of none, install and upgrade. It is unknown in check mode without the
    release.
  returned: success
  type: str
version: {description: 'The Airflow version that last migrated it, or null.', returned: success, type: str}
current:
  description: Whether it needs no migration, and the canary's database exists.
  returned: when the database was read
  type: bool
rekey: {description: Whether the Fernet key has changed., returned: success, type: bool}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.airflow import DATABASE, database

ARGUMENTS = {
    "release": {"type": "str", "required": True},
    "state": {"type": "str", "required": True, "choices": ["reached", "inspected", "migrated", "rekeyed"]},
    "database": DATABASE,
    "adopt": {"type": "bool", "default": False},
    "environment": {"type": "dict", "default": {}, "no_log": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, database)
