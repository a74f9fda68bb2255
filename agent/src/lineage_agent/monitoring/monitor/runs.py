"""Whether Airflow's runs end in the backend as they did in Airflow."""

import time
from pathlib import Path

from lineage_agent.base.state_file import StateFile
from lineage_agent.graph.reader import Graph
from lineage_agent.monitoring.audit import report
from lineage_agent.monitoring.audit.auditor import Auditor, Settings
from lineage_agent.monitoring.checks.result import Result
from lineage_agent.monitoring.monitor.config import Block, Config
from lineage_agent.monitoring.monitor.finding import outcome
from lineage_agent.monitoring.monitor.store import Store

NAMES = ("runs", "audit")
_LATE_SECONDS = 300
_OFFENDERS_KEPT = 5


def reconciler(settings: Block) -> Result:
    status = StateFile(Path(settings["status"])).read() or {}
    age = time.time() - (status.get("succeeded_at") or status.get("since") or 0)
    if age <= _LATE_SECONDS:
        return outcome("reconciler", True, "Runs are reconciled with Airflow's database.", age_seconds=round(age))
    state = f"were last reconciled {age / 60:,.0f} minutes ago" if status.get("succeeded_at") else "are not reconciled"
    parts = [f"Runs {state}, so a killed task stays running in the backend.", status.get("error")]
    return outcome("reconciler", False, " ".join([*filter(None, parts), f"Read: journalctl -u {settings['unit']}"]))


def auditor(config: Config, graph: Graph) -> Auditor:
    assert config.audit
    settings, backlogs = Settings(**config.audit), []
    if config.store and settings.spool:
        found = Store(config.store, config.host).of_other_hosts(f"backlog:{Path(settings.spool).name}")
        backlogs = [{"at": record.checked_at.timestamp(), **record.values} for record in found]
    return Auditor(settings, graph, backlogs=backlogs)


def audit(config: Config, graph: Graph) -> list[Result]:
    """The shares are figures, and never a problem."""
    work = auditor(config, graph)
    found = work.audit()
    values = {key: found[key]["share"] for key in report.SHARES}
    offenders = {key: found[key]["offenders"][:_OFFENDERS_KEPT] for key in report.SHARES}
    message = " ".join(report.headline(found, key) + _worst(offenders[key]) for key in report.SHARES)
    return [_lost(work), outcome("audit", True, message, "warning", **values, offenders=offenders)]


def catch_up(config: Config, graph: Graph) -> Result:
    work = auditor(config, graph)
    work.catch_up()
    return _lost(work)


def _worst(offenders: list[Block]) -> str:
    return " The worst is {name}: {reason}.".format_map(offenders[0]) if offenders else ""


def _lost(work: Auditor) -> Result:
    work.remember()
    message = report.problem(work.lost) or "No run that has ended in Airflow is missing or stuck in Marquez."
    return outcome("runs", not work.lost, message, "critical", **report.counts(work.lost))
