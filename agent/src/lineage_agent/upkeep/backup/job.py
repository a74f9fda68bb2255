"""One component's data on the host that keeps its secrets, and how an archive is made of it."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from lineage_agent.base import paths
from lineage_agent.upkeep.backup import archive
from lineage_agent.upkeep.backup.postgres import Database

_SECRET_PREFIXES = {"airflow": ("airflow_", "redis_"), "marquez": ("marquez_", "gateway_")}
_AIRFLOW_STATE = "lineage_stack_state"


@dataclass(frozen=True)
class Job:
    component: str
    environment: str
    connection: dict[str, Any] = field(repr=False)
    folder: str
    keep: int
    recipients: list[str] = field(default_factory=list)
    copy_to: str | None = None
    command: list[str] = field(default_factory=list)
    root: str = "/"
    max_mb: int | None = None

    @cached_property
    def database(self) -> Database:
        return Database(**self.connection)

    @property
    def state(self) -> Path:
        return paths.under(self.root, paths.STATE)

    @property
    def authority(self) -> Path:
        return paths.under(self.root, paths.TLS / "authority.pem")

    @property
    def image_record(self) -> Path:
        return self.state / "marquez-image.json"

    @property
    def access(self) -> Path:
        """What a play has found out about keys and the peer. The inventory alone does not tell it."""
        return paths.under(self.root, paths.SETTINGS / "backup")

    def login_keys(self) -> list[str]:
        path = self.access / "login-keys"
        return path.read_text().splitlines() if path.exists() else []

    def installation(self) -> str | None:
        path = self.state / "installation"
        return path.read_text().strip() if path.exists() else None

    def secrets(self) -> list[Path]:
        found = sorted((self.state / "secrets").glob("*"))
        return [path for path in found if path.name.startswith(_SECRET_PREFIXES[self.component])]

    def version(self) -> tuple[str | None, bool]:
        """The Airflow version or Marquez image that the data belongs to, and whether it is half migrated."""
        if self.component == "marquez":
            return json.loads(self.image_record.read_text())["name"] if self.image_record.exists() else None, False
        if _AIRFLOW_STATE not in self.database.tables():
            return None, False
        record = self.database.ask(f"SELECT json_object_agg(name, value) FROM {_AIRFLOW_STATE}") or {}
        return record.get("migrating") or record.get("version"), bool(record.get("migrating"))

    def write_archive(self, path: Path, recipients: list[str]) -> dict[str, Any]:
        """The caller holds ``locked(path.parent)``."""
        facts = {
            "component": self.component,
            "environment": self.environment,
            "installation": self.installation(),
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "pg_dump": self.database.check_client(),
            "version": self.version()[0],
            "database_time": self.database.ask("now()"),
        }
        with workspace(path.parent / ".work") as work:
            self.database.dump(work / archive.DUMP)
            (work / "secrets").mkdir()
            for secret in self.secrets():
                shutil.copy(secret, work / "secrets")
            if self.authority.exists():
                shutil.copy(self.authority, work / archive.AUTHORITY)
            archive.pack(work, facts, recipients, path)
        return facts


@contextmanager
def workspace(folder: Path) -> Iterator[Path]:
    """A fixed name lets the next run clear what a killed one left."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
