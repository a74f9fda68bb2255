#!/usr/bin/python
"""Check a backup, and load it."""

from __future__ import annotations

DOCUMENTATION = r"""
module: restore
short_description: Check a backup, and load it
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - The states are the steps of one restore, in their order.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.upload
  - lineage.stack.backup_job
options:
  state:
    description: V(checked) unpacks and judges the archive. V(seeded) adds the secrets that the host lacks.
      V(loaded) archives the database, replaces it in one transaction, and then the secrets.
    type: str
    required: true
    choices:
      - checked
      - seeded
      - loaded
  wanted:
    description: One entry of C(wanted) in the settings of the role C(restore).
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Check a backup, and load it
  lineage.stack.restore:
    job: '{{ settings.value.jobs.airflow }}'
    wanted: '{{ settings.value.wanted.airflow }}'
    state: checked
"""

RETURN = r"""
summary:
  description: What the archive holds.
  returned: for V(checked)
  type: str
server_runs:
  description: Whether the database answers.
  returned: for V(checked)
  type: bool
installation:
  description: The archive's id, unless it has none or is another installation's.
  returned: for V(checked)
  type: str
safety_backup:
  description: The archive of what was replaced, or null.
  returned: for V(loaded)
  type: str
since:
  description: From when on relays must send their events again, in seconds since 1970, or null.
  returned: for V(loaded)
  type: int
paused:
  description: The DAGs that were active in the backup and are now paused.
  returned: for V(loaded)
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backups import restore

ARGUMENTS = {
    "job": {"type": "dict", "required": True, "no_log": True},
    "state": {"type": "str", "required": True, "choices": ["checked", "seeded", "loaded"]},
    "wanted": {"type": "dict", "required": True, "no_log": True},
    "archive": {"type": "str"},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), restore)


if __name__ == "__main__":
    main()
