"""Many checks, from a JSON file."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from lineage_agent.base.shapes import ConfigError, StrPath, beside, build, need_choice, need_keys, need_path, read_json
from lineage_agent.monitoring.checks.definitions import KINDS, Check
from lineage_agent.monitoring.checks.result import Result
from lineage_agent.monitoring.checks.runner import Database, UrlFile, is_file, need_public, run_check

_DATABASE_KEYS = ("db", "url_file")


@dataclass(frozen=True)
class Suite:
    """Checks, each with its database."""

    checks: Sequence[tuple[Check, Database]] = field(repr=False)
    state_dir: StrPath | None = None

    def __post_init__(self) -> None:
        need_path("state_dir", self.state_dir)
        if not self.checks:
            raise ConfigError("There are no checks, which would always pass. List at least one.")
        for label, count in Counter(check.label for check, _ in self.checks).items():
            if count > 1:
                raise ConfigError(f"{count} checks are called {label!r}, and would share alerts. Give each a name.")

    def run(self, *, accept: Collection[str] = ()) -> list[Result]:
        """Run all, in order. Those named in `accept` take the table as it is for their baseline."""
        known = [check.label for check, _ in self.checks if check.has_baseline]
        for name in accept:
            if name not in known:
                raise ConfigError(f"No check {name!r} has a baseline. These do: {', '.join(known) or 'none'}.")
        return [
            run_check(check, db, state_dir=self.state_dir, accept=check.label in accept) for check, db in self.checks
        ]


def load_suite(path: StrPath) -> Suite:
    """Raises ConfigError. Relative paths start at the file's folder."""
    data = need_keys(read_json(path), str(path), ("checks", "state_dir", *_DATABASE_KEYS), ["checks"])
    try:
        if not isinstance(data["checks"], list):
            raise ConfigError("checks must be a list.")
        shared = _database(path, data)
        checks = [_entry(path, entry, f"checks[{n}]", shared) for n, entry in enumerate(data["checks"])]
        return Suite(checks, beside(path, data, "state_dir").get("state_dir"))
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None


def _entry(path: StrPath, entry: Any, where: str, shared: Database | None) -> tuple[Check, Database]:
    if not isinstance(entry, dict):
        raise ConfigError(f"{where} must be a JSON object.")
    need_choice(f"{where}.kind", entry.get("kind"), tuple(KINDS))
    settings = {key: value for key, value in entry.items() if key not in ("kind", *_DATABASE_KEYS)}
    check = build(KINDS[entry["kind"]], settings, where)
    try:
        db = _database(path, entry) or shared
    except ConfigError as error:
        raise ConfigError(f"{where}: {error}") from None
    if db is None:
        raise ConfigError(f"{where} has no database. Set db or url_file, there or at the top.")
    return check, db


def _database(path: StrPath, data: dict[str, Any]) -> Database | None:
    db, url_file = data.get("db"), data.get("url_file")
    if url_file is not None:
        if db is not None:
            raise ConfigError("Set db or url_file, not both.")
        return UrlFile(beside(path, data, "url_file")["url_file"])
    if db is None:
        return None
    need_public(db)
    return str(beside(path, data, "db")["db"] if is_file(db) else db)
