"""The last result of each check: in a file for status.yml, and as metrics for Prometheus."""

from collections.abc import Collection, Sequence
from pathlib import Path

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from lineage_agent.base import files
from lineage_agent.base.state_file import StateError, StateFile
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.checks.result import CODES, Status
from lineage_agent.monitoring.monitor.config import Config
from lineage_agent.monitoring.monitor.finding import WAITS_FOR
from lineage_agent.monitoring.monitor.record import Record

PULSE_MINUTES = 5


def post(config: Config, records: Sequence[Record], known: Collection[str] | None) -> None:
    """With `known`, the checks of other names leave the board."""
    file = _file(config)
    with file.locked():
        try:
            before = _read(file)
        except StateError:  # the rounds fill it again
            before = []
        by_name = {record.name: record for record in sorted([*before, *records], key=lambda r: r.checked_at)}
        latest = [record for name, record in sorted(by_name.items()) if known is None or name in known]
        file.write({"results": [record.to_dict() for record in latest]})
        if config.metrics_dir and Path(config.metrics_dir).is_dir():
            _export(config, latest, Path(config.metrics_dir, "lineage-monitor.prom"))


def problems(config: Config) -> list[Record]:
    """Raises StateError if the board is damaged."""
    return [record for record in _read(_file(config)) if record.status is not Status.OK]


def critical_problems(config: Config) -> list[Record]:
    return [record for record in problems(config) if record.severity == "critical"]


def _file(config: Config) -> StateFile:
    return StateFile(Path(config.state_dir, "board", "latest.json"))


def _read(file: StateFile) -> list[Record]:
    try:
        return [Record.from_dict(item) for item in (file.read() or {}).get("results", [])]
    except (LookupError, TypeError, ValueError):
        raise file.damaged() from None


def metrics(config: Config) -> CollectorRegistry:
    """Raises StateError if the board is damaged."""
    return _metrics(config, _read(_file(config)))


def _export(config: Config, latest: list[Record], path: Path) -> None:
    try:
        files.write(path, generate_latest(_metrics(config, latest)), 0o644)
    except OSError as error:
        raise AgentError(f"Cannot write {path}: {error.strerror}. Check lineage_monitor_metrics_dir.") from None


def _metrics(config: Config, latest: list[Record]) -> CollectorRegistry:
    registry = CollectorRegistry()

    def gauge(name: str, description: str, *labels: str) -> Gauge:
        return Gauge(f"lineage_check_{name}", description, ["check", *labels], registry=registry)

    status = gauge("status", "0 is ok, 1 a breach, 2 unknown, and 3 put off for another problem.", "kind", "severity")
    checked = gauge("timestamp_seconds", "When the check last ran.")
    interval = gauge("interval_seconds", "How often its timer runs it.")
    value = gauge("value", "A number that it measured.", "measure")
    for record in latest:
        code = 3 if WAITS_FOR in record.values else CODES[record.status]
        status.labels(record.name, record.kind, record.severity).set(code)
        checked.labels(record.name).set(record.checked_at.timestamp())
        if minutes := _interval(config, record):
            interval.labels(record.name).set(minutes * 60)
        for measure, number in record.values.items():
            if isinstance(number, int | float):
                value.labels(record.name, measure).set(number)
    return registry


def _interval(config: Config, record: Record) -> int:
    if record.round == "table":
        return int(config.checks.get(record.name, {}).get("every_minutes", 0))
    return PULSE_MINUTES if record.round == "pulse" else config.health_minutes
