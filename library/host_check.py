#!/usr/bin/python
"""Refuse a host on which the stack cannot be installed."""

from __future__ import annotations

DOCUMENTATION = r"""
module: host_check
short_description: Refuse a host on which the stack cannot be installed
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Changes nothing, and reports all problems at once.
extends_documentation_fragment: lineage.stack.modes
options:
  environment:
    description: The environment that claims the host.
    type: str
    required: true
  ports:
    description: Each has C(number), the C(variable) that sets it, and a pattern for the C(unit) that may
      hold it.
    type: list
    elements: dict
    default: []
  memory_mb:
    description: Memory needed.
    type: int
    default: 0
  disk_mb:
    description: Space needed, by the folder that will take it.
    type: dict
    default: {}
  airflow:
    description: C(version) and C(adopt), if Airflow is to run here.
    type: dict
  local_database:
    description: C(name) and C(adopt), if Airflow's database is to be here.
    type: dict
  retired_units:
    description: Patterns of units that no longer belong here.
    type: list
    elements: str
    default: []
  databases:
    description: The databases whose secrets this host keeps. It is asked whether they have data.
    type: list
    elements: dict
    default: []
  copies:
    description: The folder of other hosts' archives.
    type: str
"""

EXAMPLES = r"""
- name: Refuse a host on which the stack cannot be installed
  lineage.stack.host_check:
    environment: production
    memory_mb: 2000
"""

RETURN = r"""
new:
  description: Whether no play has prepared this host yet.
  returned: success
  type: bool
memory:
  description: As from M(lineage.stack.host_memory), with C(machine), and C(filled) for each of O(databases).
  returned: success
  type: dict
machine:
  description: Such as x86_64.
  returned: success
  type: str
containers:
  description: The running containers that are not Marquez's.
  returned: success
  type: list
relays:
  description: The connections that have a relay here.
  returned: success
  type: list
restored:
  description: The notice of Marquez's last restore or rollback here, or null.
  returned: success
  type: dict
unsent:
  description: Whether events that a restore set aside have yet to go back into Marquez.
  returned: success
  type: bool
critical:
  description: The critical problems that the monitor has open.
  returned: success
  type: list
system:
  description: Such as debian-12.
  returned: success
  type: str
docker:
  description: Whether an engine is installed.
  returned: success
  type: bool
apparmor:
  description: Whether AppArmor is on.
  returned: success
  type: bool
ipv6:
  description: Whether the kernel has IPv6.
  returned: success
  type: bool
postgresql:
  description: Major version of the main cluster, or null.
  returned: success
  type: str
packages:
  description: The system packages that are installed.
  returned: success
  type: list
trusted:
  description: Whether the system's trust store has the collection's file of CAs as it now is.
  returned: success
  type: bool
accounts:
  description: The services' accounts that exist and allow no login.
  returned: success
  type: list
groups:
  description: The members of each of the collection's groups that exists.
  returned: success
  type: dict
airflow_release:
  description: Folder of the live Airflow release, or null.
  returned: success
  type: str
retired_units:
  description: The matching units that this collection wrote.
  returned: success
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.check import check

ARGUMENTS = {
    "environment": {"type": "str", "required": True},
    "ports": {"type": "list", "elements": "dict", "default": []},
    "memory_mb": {"type": "int", "default": 0},
    "disk_mb": {"type": "dict", "default": {}},
    "airflow": {"type": "dict"},
    "local_database": {"type": "dict"},
    "retired_units": {"type": "list", "elements": "str", "default": []},
    "databases": {"type": "list", "elements": "dict", "default": [], "no_log": True},
    "copies": {"type": "str"},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), check)


if __name__ == "__main__":
    main()
