#!/usr/bin/python
"""Keep systemd units running on their current inputs."""

from __future__ import annotations

DOCUMENTATION = r"""
module: services
short_description: Keep systemd units running on their current inputs
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Enables and starts units, and restarts those whose inputs differ from the ones that they last started
    with. So a restart is not lost when a play is interrupted.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.drain
options:
  units:
    description:
      - Each has C(name). Its unit file, the paths in C(watch) and the text in C(digest) cause a restart,
        and the paths in C(reload_on) a reload.
      - After a start, the module waits until the unit's C(url) answers.
    type: list
    elements: dict
    default: []
  exclusive:
    description: Patterns of unit names. Matching units that are not in O(units) are stopped and removed.
    type: list
    elements: str
    default: []
  pending:
    description: Paths that earlier tasks changed. Check mode predicts restarts from them.
    type: list
    elements: str
    default: []
  restart:
    description: Set it to false to list owed restarts in RV(stale) instead.
    type: bool
    default: true
  timeout:
    description: Seconds to wait for the units' URLs.
    type: int
    default: 300
"""

EXAMPLES = r"""
- name: Keep systemd units running on their current inputs
  lineage.stack.services:
    units:
      - name: app.service
        watch:
          - /etc/app
        url: http://127.0.0.1:8000/health
"""

RETURN = r"""
started:
  description: Units that were not running.
  returned: success
  type: list
restarted:
  description: Units that were restarted.
  returned: success
  type: list
reloaded:
  description: Units that were reloaded.
  returned: success
  type: list
removed:
  description: Units that were removed.
  returned: success
  type: list
stale:
  description: Units that still need a restart.
  returned: success
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host import drain
from ansible_collections.lineage.stack.plugins.module_utils.host.services import reconcile
from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute

ARGUMENTS = {
    "units": {"type": "list", "elements": "dict", "default": []},
    "exclusive": {"type": "list", "elements": "str", "default": []},
    "pending": {"type": "list", "elements": "str", "default": []},
    "restart": {"type": "bool", "default": True},
    "timeout": {"type": "int", "default": 300},
    **drain.ARGUMENTS,
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), reconcile)


if __name__ == "__main__":
    main()
