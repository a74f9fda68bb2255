#!/usr/bin/python

DOCUMENTATION = r"""
module: airflow_existing
short_description: "Internal: switch lineage on or off for an Airflow that was already there"
description: Adds the provider, a drop-in for each unit and the canary, or removes exactly what it has recorded.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.drain]
options:
  state: {description: V(checked) only refuses., type: str, required: true, choices: [checked, present, absent]}
  airflow:
    description: Where Airflow is.
    type: dict
    suboptions:
      virtualenv: {description: The folder with bin/airflow., type: str, required: true}
      home: {description: Its AIRFLOW_HOME., type: str}
      units: {description: Its services., type: list, elements: str, required: true}
      keep_namespace: {description: Keep the namespace that is in use., type: bool}
      replace_transport: {description: Override a transport of its own., type: bool}
  provider:
    description: The provider's settings.
    type: dict
    suboptions:
      options: {description: Airflow's section C(openlineage)., type: dict, required: true}
      files: {description: The files that those options name., type: list, elements: dict, required: true}
      spools: {description: The names of its spools., type: list, elements: str, required: true}
      event_file: {description: A file that gets the events too., type: str}
      network: {description: Environment variables for the download., type: dict, required: true}
  canary: {description: The text of the canary's DAG file., type: str}
  run_as_users: {description: Accounts that tasks switch to., type: list, elements: str, default: []}
  restart: {description: Whether units may be restarted., type: bool, default: true}
  unused: {description: What V(absent) removes too., type: list, elements: str, default: [], choices: [relays, agent]}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
restart_pending: {description: Units that still run with their old settings., returned: success, type: list}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host import drain
from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing import installation, switch

PROVIDER = {
    "options": {"type": "dict", "required": True},
    "files": {"type": "list", "elements": "dict", "required": True},
    "spools": {"type": "list", "elements": "str", "required": True},
    "event_file": {"type": "str"},
    "network": {"type": "dict", "required": True},
}
ARGUMENTS = {
    "state": {"type": "str", "required": True, "choices": ["checked", "present", "absent"]},
    "airflow": {"type": "dict", "options": installation.OPTIONS},
    "provider": {"type": "dict", "no_log": True, "options": PROVIDER},
    "canary": {"type": "str"},
    "run_as_users": {"type": "list", "elements": "str", "default": []},
    "restart": {"type": "bool", "default": True},
    **drain.ARGUMENTS,
    "unused": {"type": "list", "elements": "str", "default": [], "choices": ["relays", "agent"]},
}
REQUIRED = [("state", "checked", ["airflow"]), ("state", "present", ["airflow", "provider", "canary"])]


if __name__ == "__main__":
    execute(ARGUMENTS, switch.reconcile, required_if=REQUIRED)
