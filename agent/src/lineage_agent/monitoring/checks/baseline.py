"""The state file of one check on one table."""

import hashlib
import json
from datetime import datetime

from lineage_agent.base.shapes import StrPath
from lineage_agent.base.state_file import StateFile, state_folder
from lineage_agent.monitoring.checks.definitions import Check
from lineage_agent.monitoring.checks.table import Table


class Baseline(StateFile):
    def __init__(self, check: Check, table: Table, state_dir: StrPath | None, now: datetime) -> None:
        subject = {"database": table.database, "schema": table.schema, "table": table.name, "name": check.name}
        digest = hashlib.sha256(json.dumps(list(subject.values())).encode()).hexdigest()[:24]
        super().__init__(state_folder(state_dir) / f"{check.kind}-{digest}.json")
        self._heading = subject | {"updated_at": now.isoformat(timespec="seconds")}

    def save(self, **content: object) -> None:
        self.write(self._heading | content)
