#!/usr/bin/python

DOCUMENTATION = r"""
module: host_check
short_description: "Internal: refuse a host on which the stack cannot be installed"
description: Changes nothing, and reports all problems at once.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  environment: {description: The environment that claims the host., type: str, required: true}
  ports:
    description: The ports that must be free.
    type: list
    elements: dict
    default: []
    suboptions:
      number: {description: The port., type: int, required: true}
      variable: {description: What sets it., type: str, required: true}
      unit: {description: Pattern of the units that may hold it., type: str, required: true}
      privileged: {description: Whether those may listen below 1024., type: bool}
  memory_mb: {description: Memory needed., type: int, default: 0}
  disk_mb: {description: 'Space needed, by the folder that will take it.', type: dict, default: {}}
  airflow:
    description: Set if Airflow is to run here.
    type: dict
    suboptions:
      version: {description: Its version., type: str, required: true}
      adopt: {description: Accept someone else's., type: bool, required: true}
  local_database:
    description: Set if Airflow's database is to be here.
    type: dict
    suboptions:
      name: {description: Its name., type: str, required: true}
      adopt: {description: Accept someone else's., type: bool, required: true}
  retired_units: {description: Patterns of units that no longer belong here., type: list, elements: str, default: []}
  databases:
    description: The databases whose secrets this host keeps. It is asked whether they have data.
    type: list
    elements: dict
    default: []
    suboptions:
      component: {description: Whose it is., type: str, required: true}
      name: {description: Its name., type: str, required: true}
      place: {description: 'Where it is, as the host would remember it.', type: str}
      folder: {description: 'Its data, if it runs in a container.', type: str}
      login: {description: 'libpq''s parameters, if it is external.', type: dict}
      ca_cert: {description: The external server's CA., type: str}
  copies: {description: The folder of other hosts' archives., type: str}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
memory: {description: 'As from C(host_memory), with C(machine) and C(filled).', returned: success, type: dict}
containers: {description: The running containers that are not Marquez's., returned: success, type: list}
relays: {description: The connections that have a relay here., returned: success, type: list}
restored:
  description: The notice of Marquez's last restore or rollback here, or null.
  returned: success
  type: dict
unsent:
  description: Whether events that a restore set aside have yet to go back into Marquez.
  returned: success
  type: bool
peered: {description: Whether the host sends or receives copies of backups., returned: success, type: bool}
critical: {description: The critical problems that the monitor has open., returned: success, type: list}
hardware: {description: The C(memory_mb) and C(cores) that Marquez is sized for., returned: success, type: dict}
system: {description: Such as debian-12., returned: success, type: str}
docker: {description: Whether an engine is installed., returned: success, type: bool}
ipv6: {description: Whether the kernel has IPv6., returned: success, type: bool}
postgresql: {description: The major version to use., returned: success, type: str}
airflow_release: {description: 'Folder of the live Airflow release, or null.', returned: success, type: str}
retired_units: {description: The matching units that this collection wrote., returned: success, type: list}
docker_packages: {description: The system's packages of the engine., returned: success, type: list}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.check import check

_PORTS = {
    "number": {"type": "int", "required": True},
    "variable": {"type": "str", "required": True},
    "unit": {"type": "str", "required": True},
    "privileged": {"type": "bool"},
}
_AIRFLOW = {
    "version": {"type": "str", "required": True},
    "adopt": {"type": "bool", "required": True},
}
_LOCAL_DATABASE = {
    "name": {"type": "str", "required": True},
    "adopt": {"type": "bool", "required": True},
}
_DATABASES = {
    "component": {"type": "str", "required": True},
    "name": {"type": "str", "required": True},
    "place": {"type": "str"},
    "folder": {"type": "str"},
    "login": {"type": "dict"},
    "ca_cert": {"type": "str"},
}
ARGUMENTS = {
    "environment": {"type": "str", "required": True},
    "ports": {"type": "list", "elements": "dict", "default": [], "options": _PORTS},
    "memory_mb": {"type": "int", "default": 0},
    "disk_mb": {"type": "dict", "default": {}},
    "airflow": {"type": "dict", "options": _AIRFLOW},
    "local_database": {"type": "dict", "options": _LOCAL_DATABASE},
    "retired_units": {"type": "list", "elements": "str", "default": []},
    "databases": {"type": "list", "elements": "dict", "default": [], "no_log": True, "options": _DATABASES},
    "copies": {"type": "str"},
}


if __name__ == "__main__":
    execute(ARGUMENTS, check)
