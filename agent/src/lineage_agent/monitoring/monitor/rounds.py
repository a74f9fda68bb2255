"""The monitor's rounds. Each measures, keeps its results on the host, alerts, and then copies them to the store."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache, partial
from pathlib import Path

from lineage_agent.base.shapes import ConfigError
from lineage_agent.base.state_file import StateError
from lineage_agent.errors import AgentError
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.reader import Graph
from lineage_agent.monitoring.alerts.alerter import Alerter
from lineage_agent.monitoring.alerts.channels import ping
from lineage_agent.monitoring.alerts.conditions import Fine, Problem
from lineage_agent.monitoring.alerts.config import load_alert_config
from lineage_agent.monitoring.checks.result import Result, Status, explain
from lineage_agent.monitoring.monitor import activity, board, declared, host, lineage, pages, root_causes, runs, tags
from lineage_agent.monitoring.monitor.canary import prove
from lineage_agent.monitoring.monitor.config import Config
from lineage_agent.monitoring.monitor.finding import WAITS_FOR, guarded, outcome, put_off, result
from lineage_agent.monitoring.monitor.journal import Journal
from lineage_agent.monitoring.monitor.postgres import Server
from lineage_agent.monitoring.monitor.record import Record, Round
from lineage_agent.monitoring.monitor.store import BusyError, Store

log = logging.getLogger(__name__)

Probes = dict[str, Callable[[], Result]]


class Monitor:
    def __init__(self, config: Config, dag: str | None = None) -> None:
        # What the monitor itself failed at, as opposed to what it found.
        self.failures: list[str] = []
        self._config = config
        self._dag = dag
        self._channels = load_alert_config(config.alerts)
        self._alerter = Alerter(self._channels)
        self._journal = Journal(config.state_dir)
        self._store = Store(config.store, config.host) if config.store else None

    def pulse(self) -> list[Result]:
        """What cannot wait."""
        config = self._config
        services = self._backlogs() | (self._marquez() if config.marquez and config.marquez["watched"] else {})
        if config.scheduler_url:
            services["scheduler"] = partial(host.scheduler, config.scheduler_url)
        if config.reconciler:
            services["reconciler"] = partial(runs.reconciler, config.reconciler)
        if self._store:
            services["store"] = partial(self._store_probe, self._store)
        results = self._patiently(services) + [guarded(name, probe) for name, probe in self._files()]
        failing = {result.name for result in results if not result.ok}
        with self._graph() as graph:
            if config.graph and config.graph["kept_up"]:
                results.append(self._unless(failing, lineage.GRAPH, lambda: lineage.keep_up(graph())))
            if config.audit:
                results.append(self._unless(failing, "runs", lambda: runs.catch_up(config, graph())))
            results += [self._unless(failing, name, probe) for name, probe in tags.probes(config, graph)]
        known = {result.name for result in results} | {*config.checks, *self._health_names()}
        self._conclude([self._record(result, "pulse") for result in results], known)
        # Silence is the one alert that needs no working channel.
        if config.deadman_url and not self.failures:
            with self._noting_failure():
                ping(config.deadman_url)
        return results

    def health(self, canary: bool = True) -> list[Result]:
        """Whether lineage flows."""
        config = self._config
        results = self._patiently(self._marquez() | self._backlogs())
        down = any(result.name == "marquez" and not result.ok for result in results)
        with self._graph() as graph:
            parts = (
                (config.activity, activity.NAMES, lambda: activity.measure(graph(), **config.activity or {})),
                (config.audit, runs.NAMES, lambda: runs.audit(config, graph())),
            )
            for wanted, names, probe in parts:
                if wanted:
                    results += self._put_off(names) if down else _each(names, probe)
        if config.activity:
            results += self._put_off([pages.NAME]) if down else [guarded(pages.NAME, self._pages)]
        if config.canary and canary:
            results += self._put_off(["canary"]) if down else [guarded("canary", self._canary)]
        if not results:
            raise AgentError(f"{config.host} has no Marquez and no relay, so there is no lineage to check.")
        self._conclude([self._record(result, "health") for result in results])
        return results

    def tables(self, names: Sequence[str], accept: Collection[str] = ()) -> list[Result]:
        entries = self._config.checks
        for name in (*names, *accept):
            if name not in entries:
                others = f"It has {', '.join(entries)}." if entries else "Declare it in lineage_checks."
                raise ConfigError(f"{self._config.host} has no check {name!r}. {others}")
            if name in accept and not declared.definition(entries[name]).has_baseline:
                raise ConfigError(f"{name} has nothing to accept. Only schema drift, and volume without a column, do.")
        results, records = [], list[Record]()
        for name in dict.fromkeys((*names, *accept)):
            found = declared.run(entries[name], self._config.state_dir, name in accept)
            subject = declared.definition(entries[name]).subject
            is_stale = found.kind == "freshness" and found.status is Status.BREACH
            results.append(self._with_root_cause(found, subject, records) if is_stale else found)
            records.append(self._record(results[-1], "table", subject))
        self._conclude(records)
        return results

    def recheck(self) -> list[Result]:
        """Repeats at once the rounds that have a critical problem."""
        self._config = replace(self._config, patience_seconds=0)
        try:
            problems = {record.name: record.round for record in board.critical_problems(self._config)}
        except StateError:
            return self.pulse()
        flow = {*self._health_names(), *self._backlogs()}
        tables = [name for name in problems if name in self._config.checks]
        health = [name for name in problems if name in flow and problems[name] == "health"]
        # A pulse also ends the problems of checks that are gone.
        results = self.pulse() if problems.keys() - {*tables, *health} else []
        if health:
            results += self.health(canary="canary" in health)
        return results + (self.tables(tables) if tables else [])

    def test_alerts(self) -> None:
        if not (self._channels.webhook or self._channels.email):
            raise ConfigError(
                f"{self._config.host} has no channel for alerts, so they reach nobody. "
                "Set lineage_alerts, or airflow_smtp and airflow_admin.email, and run site.yml."
            )
        source = self._source("test")
        self.failures += self._alerter.report(Problem(source, "This is a test."), Fine(source, "The test is over."))

    def _patiently(self, probes: Probes) -> list[Result]:
        with ThreadPoolExecutor(len(probes) or 1) as pool:
            return list(pool.map(partial(guarded, patience=self._config.patience_seconds), probes, probes.values()))

    def _marquez(self) -> Probes:
        return {"marquez": partial(lineage.health, self._config.marquez)} if self._config.marquez else {}

    def _backlogs(self) -> Probes:
        spools = {f"backlog:{Path(spool).name}": spool for spool in self._config.spools}
        return {name: partial(host.backlog, name, spool) for name, spool in spools.items()}

    def _files(self) -> Iterator[tuple[str, Callable[[], Result]]]:
        if disks := self._config.disks:
            for mount in host.mount_points(disks["paths"]):
                name = f"disk:{mount}"
                yield name, partial(host.disk, name, mount, disks["warning_percent"], disks["critical_percent"])
        if certificates := self._config.certificates:
            for label, path in certificates["files"].items():
                name = f"certificate:{label}"
                yield name, partial(host.certificate, name, path, certificates["days"])
        if backups := self._config.backups:
            for component, record in backups["records"].items():
                name = f"backup:{component}"
                yield name, partial(host.backup, name, record, backups["timer"], backups["hours"])
        if unit := self._config.retention_unit:
            yield "retention:marquez", partial(host.retention, "retention:marquez", unit)
        if follower := self._config.follower:
            yield "branch", partial(host.branch, "branch", **follower)

    def _health_names(self) -> list[str]:
        config = self._config
        listed = [*activity.NAMES, pages.NAME]
        parts = ((config.activity, listed), (config.audit, runs.NAMES), (config.canary, ["canary"]))
        return [*self._marquez(), *(name for wanted, names in parts if wanted for name in names)]

    def _put_off(self, names: Sequence[str]) -> list[Result]:
        return [put_off(name, "marquez", "It was not checked, as Marquez cannot be read.") for name in names]

    @contextmanager
    def _graph(self) -> Iterator[Callable[[], Graph]]:
        """A round's checks share it. The first one opens it, so that a failure to do so is a result."""
        with ExitStack() as stack:
            yield cache(lambda: stack.enter_context(lineage.graph(self._config)))

    def _with_root_cause(self, found: Result, subject: str, earlier: list[Record]) -> Result:
        """From the graph as the last pulse left it. Without that, the table's own alert goes out."""
        if self._config.graph:
            with suppress(AgentError), self._graph() as graph, graph().db.reading():
                latest = {record.name: record for record in (*board.problems(self._config), *earlier)}
                return root_causes.of_freshness(View(graph().db), found, subject, latest.values())
        return found

    def _unless(self, failing: set[str], name: str, probe: Callable[[], Result]) -> Result:
        if "marquez" in failing:
            return self._put_off([name])[0]
        if "store" in failing:
            return put_off(name, "store", "It was not checked, as the graph's database cannot be used.")
        return guarded(name, probe)

    def _pages(self) -> Result:
        assert self._config.marquez
        return pages.check(lineage.catalog(self._config.marquez), self._config.state_dir)

    def _canary(self) -> Result:
        config = self._config
        assert config.canary
        marquez = lineage.catalog(config.marquez) if config.marquez else None
        return prove(config.canary, Server(config.canary["access"]), marquez)

    def _store_probe(self, store: Store) -> Result:
        try:
            store.catch_up(self._journal, self._first_day())
        except BusyError as error:
            return outcome("store", True, f"{error} Results wait on the host.", "warning")
        except AgentError as error:
            return outcome("store", False, f"Results cannot be stored, and wait on the host. {error}", "warning")
        return outcome("store", True, "The database takes the results.", "warning")

    def _first_day(self) -> date:
        return datetime.now(UTC).date() - timedelta(days=self._config.keep_days)

    def _record(self, found: Result, round: Round, subject: str | None = None) -> Record:
        return Record.of(found, self._config.host, round, subject, self._dag)

    def _conclude(self, records: list[Record], known: set[str] | None = None) -> None:
        """A pulse passes `known`, the names of all checks that this host still has."""
        with self._noting_failure():
            self._journal.add(records)
            self._journal.forget_before(self._first_day())
        own = [record for record in records if record.name not in self._config.delegated]
        self._publish(own, known)
        if self._store:
            try:
                self._store.catch_up(self._journal, self._first_day())
                adopted = self._store.latest(self._config.adopted) if known and self._config.adopted else []
            except AgentError as error:  # the pulse alerts on this
                log.warning("The results wait on this host. %s", error)
            else:
                if others := [record for record in adopted if record.host != self._config.host]:
                    self._publish(others, None)

    def _publish(self, records: list[Record], known: set[str] | None) -> None:
        conditions = [
            record.result().condition(record.dag, self._source(record.name))
            for record in records
            if WAITS_FOR not in record.values
        ]
        if known is not None:
            known = known - set(self._config.delegated)
            gone = set(self._alerter.open_sources()) - {self._source(name) for name in known}
            conditions += [Fine(source, "It is no longer checked here.") for source in sorted(gone)]
        self.failures += self._alerter.report(*conditions)
        with self._noting_failure():
            board.post(self._config, records, known)

    def _source(self, name: str) -> str:
        return name if name in self._config.checks else f"{name}@{self._config.host}"

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        """A full disk is just when the alerts must go out."""
        try:
            yield
        except AgentError as error:
            log.error("%s", error)
            self.failures.append(str(error))


def _each(names: Sequence[str], probe: Callable[[], list[Result]]) -> list[Result]:
    try:
        return probe()
    except Exception as error:
        return [result(name, Status.UNKNOWN, explain(error), "warning") for name in names]
