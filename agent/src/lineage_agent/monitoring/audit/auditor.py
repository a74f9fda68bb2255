"""Which runs an audit may judge, and what it remembers between the monitor's rounds."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from lineage_agent.base import paths
from lineage_agent.base.events import Json
from lineage_agent.base.state_file import StateFile
from lineage_agent.delivery.spool.status import inspect
from lineage_agent.errors import AgentError
from lineage_agent.graph.reader import Graph
from lineage_agent.monitoring.audit import history, report
from lineage_agent.monitoring.audit.backend import Backend, Evidence
from lineage_agent.monitoring.audit.history import Ended
from lineage_agent.monitoring.audit.runs import Judged, judge, judge_again

# Five minutes for reconciling, and five until a backlog on another host is known here.
GRACE_SECONDS = 600
_CLOCK_SKEW_SECONDS = 60
_CANARIES = "lineage_canary"


@dataclass(frozen=True, kw_only=True)
class Settings:
    namespace: str
    hours: int
    airflow: list[str] = field(default_factory=list)  # the command that starts airflow_history
    spool: str | None = None
    ignore: list[str] = field(default_factory=list)
    silent_hosts: list[str] = field(default_factory=list)  # they send nothing, or send it elsewhere
    restores: list[str] = field(default_factory=list)  # files that a restore of the backend writes
    not_before: float = 0  # when Airflow got its lineage settings
    retention_days: int | None = None
    reconciler: str = str(paths.RUN_NOTES / "status.json")
    state: str = str(paths.MONITOR_STATE / "audit/state.json")


@dataclass
class Memory:
    accepted: float = 0
    judged_until: float = 0
    lost: list[Json] = field(default_factory=list)
    switched_off: dict[str, float] = field(default_factory=dict)  # by job, when it was last seen so


class Auditor:
    """`backlogs` has the figures of other hosts' relays, each with the time `at` which they were taken."""

    def __init__(
        self,
        settings: Settings,
        graph: Graph,
        read: Callable[[float], list[Ended]] | None = None,
        backlogs: list[Json] | None = None,
    ) -> None:
        self._settings = settings
        self._backend = Backend(graph, settings.namespace)
        self._read = read or partial(history.read, settings.airflow)
        self._now = time.time()
        self._memory = _recall(settings)
        self._floor = self._earliest_start()
        self._since = max(self._now - settings.hours * 3600, self._floor)
        own = [{"at": self._now, **inspect(Path(settings.spool))}] if settings.spool else []
        self._due = min([self._now, *map(_waiting_since, own + (backlogs or []))]) - GRACE_SECONDS
        self.lost: list[Judged] = []

    def audit(self) -> Json:
        """The whole period."""
        judged, pending, evidence = self._judge(self._since, children=True)
        self.lost = [one for one in judged if one.is_lost]
        return report.build(self._settings.namespace, self._since, judged, pending, evidence)

    def catch_up(self) -> None:
        """Only the runs that have become due since the last look, and those that were lost then."""
        judged, _, _ = self._judge(max(self._since, self._memory.judged_until - _CLOCK_SKEW_SECONDS), children=False)
        again = {one.run.id for one in judged}
        known = [Judged(Ended(**item["run"]), item["end"]) for item in self._memory.lost]
        known = [one for one in known if self._counts(one.run) and one.run.id not in again]
        self.lost = [one for one in judged + judge_again(known, self._backend) if one.is_lost]

    def remember(self) -> None:
        off = {job: moment for job, moment in self._memory.switched_off.items() if moment > self._since}
        _keep(self._settings.state, judged_until=self._due, lost=list(map(asdict, self.lost)), switched_off=off)

    def _earliest_start(self) -> float:
        status = StateFile(Path(self._settings.reconciler)).read()
        if not status:
            raise AgentError("This host does not reconcile Airflow's runs yet. Run site.yml.")
        restores = [path.stat().st_mtime for path in map(Path, self._settings.restores) if path.exists()]
        days = self._settings.retention_days
        known = (float(status["since"]), self._settings.not_before, self._backend.began(), self._memory.accepted)
        return max(*known, *restores, self._now - days * 86400 if days else 0)

    def _counts(self, run: Ended) -> bool:
        settings = self._settings
        names = [f"{settings.namespace}/{name}" for name in (run.dag, run.job)]
        return (
            run.started >= self._floor
            and run.ended >= self._since
            and not run.dag.startswith(_CANARIES)
            and run.host not in settings.silent_hosts
            and not any(fnmatchcase(name, pattern) for name in names for pattern in settings.ignore)
        )

    def _judge(self, since: float, children: bool) -> tuple[list[Judged], int, Evidence]:
        runs = list(filter(self._counts, self._read(since)))
        if not runs:
            return [], 0, Evidence()
        off = self._memory.switched_off
        off |= {run.job: self._now for run in runs if not run.emits}
        # A child job may end long before its task does.
        first = min(run.started if children else run.ended for run in runs)
        first = max(first, since - self._settings.hours * 3600)
        evidence = self._backend.evidence(first - _CLOCK_SKEW_SECONDS, self._now + _CLOCK_SKEW_SECONDS)
        runs = [run for run in runs if run.id in evidence.runs or run.started > off.get(run.job, 0)]
        judged = judge(runs, evidence, self._backend)
        known = {item["run"]["id"] for item in self._memory.lost}
        due = [one for one in judged if one.is_right or one.run.ended <= self._due or one.run.id in known]
        return due, len(judged) - len(due), evidence


def accept(state: str) -> None:
    """From now on, only later runs count."""
    _keep(state, accepted=time.time(), lost=[])


def _waiting_since(spool: Json) -> float:
    """What is sent again after a restore may be of any age."""
    if spool.get("resend_pending"):
        return 0
    return float(spool["at"] - spool["oldest_age_seconds"]) if spool.get("backlog") else float("inf")


def _recall(settings: Settings) -> Memory:
    stored = StateFile(Path(settings.state)).read() or {}
    return Memory(**{key: value for key, value in stored.items() if key != "format"})


def _keep(state: str, **changes: object) -> None:
    file = StateFile(Path(state))
    with file.locked():
        file.write((file.read() or {}) | changes)
