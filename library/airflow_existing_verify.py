#!/usr/bin/python

DOCUMENTATION = r"""
module: airflow_existing_verify
short_description: "Internal: prove the lineage of an Airflow that was already there"
description: Does what M(lineage.stack.openlineage_verify) does, through Airflow's database in place of its REST API.
extends_documentation_fragment: lineage.stack.internal
options:
  airflow:
    description: Where Airflow is.
    type: dict
    required: true
    suboptions:
      virtualenv: {description: The folder with bin/airflow., type: str, required: true}
      home: {description: Its AIRFLOW_HOME., type: str}
      units: {description: Its services., type: list, elements: str, required: true}
      keep_namespace: {description: Keep the namespace that is in use., type: bool}
      replace_transport: {description: Override a transport of its own., type: bool}
  proof:
    description: Where the run must arrive.
    type: dict
    required: true
    suboptions:
      marquez:
        description: Where it is read back.
        type: dict
        suboptions:
          url: {description: The address., type: str, required: true}
          username: {description: A user who may read., type: str}
          password: {description: That user's password., type: str}
          token: {description: A bearer token in place of the login., type: str}
          ca_cert: {description: The CA to trust., type: str}
          allow_http: {description: Lets the login travel unencrypted., type: bool, default: false}
      namespace: {description: The job namespace., type: str, required: true}
      relays:
        description: The relays on this host.
        type: list
        elements: dict
        suboptions:
          name: {description: The connection's name., type: str, required: true}
          url: {description: The address that the relay listens on., type: str, required: true}
          stored: {description: Whether the connection leads to Marquez., type: bool, default: false}
      timeout: {description: Seconds in all., type: int, default: 180}
      lineage_timeout: {description: Seconds after the run's end., type: int, default: 30}
  alone: {description: False if another host may have the scheduler., type: bool, default: true}
  run_id: {description: An existing run to check., type: str}
  receipts: {description: The results of M(lineage.stack.openlineage_receipts) for it., type: list, elements: dict}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
proven: {description: Whether the lineage was found right., returned: success, type: bool}
hop: {description: The hop that broke., returned: failure, type: str}
run_id: {description: Null when no run was triggered., returned: success, type: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing import installation, proof
from ansible_collections.lineage.stack.plugins.module_utils.verify.options import READ_BACK_OPTIONS

ARGUMENTS = {
    "airflow": {"type": "dict", "required": True, "options": installation.OPTIONS},
    "proof": {"type": "dict", "required": True, "options": READ_BACK_OPTIONS},
    "alone": {"type": "bool", "default": True},
    "run_id": {"type": "str"},
    "receipts": {"type": "list", "elements": "dict"},
}


if __name__ == "__main__":
    execute(ARGUMENTS, proof.verify, masked=True)
