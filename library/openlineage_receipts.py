#!/usr/bin/python

DOCUMENTATION = r"""
module: openlineage_receipts
short_description: Collect the relays' record of one DAG run
version_added: 0.1.0
author: Lineage Stack contributors (!UNKNOWN)
description:
  - Relays listen on loopback, so on a cluster each producing host asks its own. Pass the results to
    M(lineage.stack.openlineage_verify), which checks them together.
  - Waits until the run's events no longer wait in the spool, or until O(timeout).
  - Never fails. A relay that does not answer is part of the result.
requirements:
  - Python 3.11 or newer
attributes:
  check_mode:
    description: Only reads, so it runs as usual.
    support: full
  diff_mode:
    description: There is no change to show.
    support: none
options:
  relays:
    description: The relays on this host.
    type: list
    elements: dict
    required: true
    suboptions:
      name:
        description: The connection's name.
        type: str
        required: true
      url:
        description: The address that the relay listens on.
        type: str
        required: true
      stored:
        description: Whether this connection leads to the Marquez that is read back.
        type: bool
        default: false
  dag_id:
    description: The DAG that ran.
    type: str
    default: lineage_canary
  run_id:
    description: The DAG run's id, as M(lineage.stack.openlineage_verify) returned it.
    type: str
    required: true
  host:
    description: The name by which a failure should call this host.
    type: str
  timeout:
    description: The most seconds to wait.
    type: int
    default: 30
seealso:
  - module: lineage.stack.openlineage_verify
"""

EXAMPLES = r"""
- name: This host's record of the canary run is collected
  lineage.stack.openlineage_receipts:
    relays:
      - name: marquez
        url: http://127.0.0.1:5050
        stored: true
    run_id: "{{ canary.run_id }}"
    host: "{{ inventory_hostname }}"
  register: receipts
"""

RETURN = r"""
host:
  description: The value of O(host).
  returned: always
  type: str
run_id:
  description: The value of O(run_id).
  returned: always
  type: str
relays:
  description: One entry for each relay.
  returned: always
  type: list
  elements: dict
  contains:
    name:
      description: The connection's name.
      type: str
    stored:
      description: Whether the connection leads to the Marquez that is read back.
      type: bool
    host:
      description: The value of O(host).
      type: str
    error:
      description: Why the relay gave no account, or null.
      type: str
    status:
      description: The relay's backlog, counters and last error.
      type: dict
    events:
      description: The run's events, each V(waiting), V(delivered) or V(set_aside).
      type: list
      elements: dict
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.options import RELAY_OPTIONS
from ansible_collections.lineage.stack.plugins.module_utils.verify.relay import collect

ARGUMENTS = {
    "relays": {"type": "list", "elements": "dict", "required": True, "options": RELAY_OPTIONS},
    "dag_id": {"type": "str", "default": "lineage_canary"},
    "run_id": {"type": "str", "required": True},
    "host": {"type": "str"},
    "timeout": {"type": "int", "default": 30},
}


if __name__ == "__main__":
    execute(ARGUMENTS, collect)
