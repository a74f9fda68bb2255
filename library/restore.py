#!/usr/bin/python

DOCUMENTATION = r"""
module: restore
short_description: "Internal: check a backup, and load it"
description: The states are the steps of one restore, in their order.
extends_documentation_fragment:
  [lineage.stack.internal, lineage.stack.modes, lineage.stack.upload, lineage.stack.backup_job]
options:
  state:
    description: V(checked) unpacks and validates the archive. V(seeded) adds the secrets that the host lacks. V(loaded)
      archives the database, replaces it in one transaction, and then the secrets.
    type: str
    required: true
    choices: [checked, seeded, loaded]
  wanted:
    description: What to restore, and what is allowed.
    type: dict
    required: true
    suboptions:
      path: {description: The archive., type: str, required: true}
      name: {description: What messages call it., type: str, required: true}
      on_host: {description: Whether it is on the host., type: bool, required: true}
      holder: {description: The peer that it came from., type: dict}
      identity: {description: The key that decrypts it., type: str}
      version: {description: The inventory's Airflow version or Marquez image., type: str, required: true}
      data:
        description: Patterns of paths that show that the host has data.
        type: list
        required: true
        elements: str
      installation: {description: The id for a host that has none., type: str}
      confirm: {description: Overwrite data., type: bool, required: true}
      pause: {description: Pause the DAGs., type: bool, required: true}
      resend: {description: 'Save Marquez''s later events, to send them again.', type: bool, required: true}
      other_installation: {description: Accept another installation's archive., type: bool, required: true}
      no_archive: {description: Go on without an archive of what is replaced., type: bool, required: true}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
summary: {description: What the archive holds., returned: for V(checked), type: str}
server_runs: {description: Whether the database answers., returned: for V(checked), type: bool}
installation:
  description: The archive's id, unless it has none or is another installation's.
  returned: for V(checked)
  type: str
safety_backup: {description: 'The archive of what was replaced, or null.', returned: for V(loaded), type: str}
since:
  description: From when on relays must send their events again, in seconds since 1970, or null.
  returned: for V(loaded)
  type: int
paused: {description: The DAGs that were active in the backup and are now paused., returned: for V(loaded), type: list}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backups import JOB, restore

_WANTED = {
    "path": {"type": "str", "required": True},
    "name": {"type": "str", "required": True},
    "on_host": {"type": "bool", "required": True},
    "holder": {"type": "dict"},
    "identity": {"type": "str"},
    "version": {"type": "str", "required": True},
    "data": {"type": "list", "required": True, "elements": "str"},
    "installation": {"type": "str"},
    "confirm": {"type": "bool", "required": True},
    "pause": {"type": "bool", "required": True},
    "resend": {"type": "bool", "required": True},
    "other_installation": {"type": "bool", "required": True},
    "no_archive": {"type": "bool", "required": True},
}
ARGUMENTS = {
    "job": JOB,
    "state": {"type": "str", "required": True, "choices": ["checked", "seeded", "loaded"]},
    "wanted": {"type": "dict", "required": True, "no_log": True, "options": _WANTED},
    "archive": {"type": "str"},
}


if __name__ == "__main__":
    execute(ARGUMENTS, restore)
