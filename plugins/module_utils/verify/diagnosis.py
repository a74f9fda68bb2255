"""Names the hop at which a finished DAG run's lineage went missing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..host.text import excerpt
from . import task_log
from .airflow import Airflow, DagRun, TaskInstance
from .errors import BrokenHop, Hop
from .evidence import Evidence, StoredRuns, from_events
from .execution import hosts_of, name_tasks
from .marquez import stored_namespace
from .relay import Receipt

DELIVERY_ADVICE = {
    "unreachable": "The backend cannot be reached: correct the connection's URL, or start the backend.",
    "timeout": "The backend does not answer in time: check its load, the URL and any firewall on the way.",
    "tls": "TLS failed: give the backend's CA as the connection's ca_cert, and use a name in its certificate.",
    "unauthorized": "The backend refuses the token: correct the connection's token.",
    "not_found": "The URL is wrong, since no lineage endpoint is there: correct the connection's URL and path.",
    "redirect": "The URL redirects, perhaps to a login page: use the API's final address and a token.",
    "throttled": "The backend limits the rate: raise its limit, or verify again later.",
    "server_error": "The backend fails on these events: read its log, and check its database.",
}


def relay_down(receipts: Iterable[Receipt]) -> BrokenHop | None:
    down = [receipt for receipt in receipts if receipt.error]
    if not down:
        return None
    message = " ".join(f"The {receipt.label} is down: {receipt.error}" for receipt in down[:5])
    return BrokenHop(Hop.RELAY, message, transient=True, hosts=_hosts(down))


def set_aside(receipts: Iterable[Receipt]) -> BrokenHop | None:
    for receipt in receipts:
        for event in receipt.in_state("set_aside"):
            return BrokenHop(
                Hop.RELAY,
                f"The {receipt.label} set aside the {event['event_type']} event of {event['job_name']}: "
                f"{excerpt(str(event.get('reason')))}. Remove the cause, then run lineage-agent replay.",
                hosts=_hosts([receipt]),
            )
    return None


def undelivered(receipts: Iterable[Receipt]) -> BrokenHop | None:
    behind = [receipt for receipt in receipts if receipt.backlog or receipt.in_state("waiting")]
    if failing := [receipt for receipt in behind if receipt.status.get("last_error")]:
        first, error = failing[0], failing[0].status["last_error"]
        return BrokenHop(
            Hop.DELIVERY,
            f"The {first.label} cannot deliver to {first.status.get('url')} "
            f"({error['kind']}: {excerpt(str(error.get('message')))}). {DELIVERY_ADVICE.get(error['kind'], '')} "
            f"Its {first.backlog} events wait in the spool.",
            hosts=_hosts(failing),
        )
    if behind:
        return BrokenHop(
            Hop.RELAY,
            f"The {behind[0].label} still has a backlog of {behind[0].backlog} events, and reports no error. "
            "Watch it with lineage-agent status, and verify again when it has drained, or raise timeout.",
            hosts=_hosts(behind),
        )
    return None


@dataclass
class Diagnosis:
    """`tasks` are those that should have emitted. `dropped_before` is each local relay's count before the run."""

    airflow: Airflow
    dag_run: DagRun
    namespace: str
    tasks: list[TaskInstance]
    task_hosts: Mapping[str, str]
    dropped_before: Mapping[str, int]

    def of_relays(self, receipts: list[Receipt]) -> BrokenHop | None:
        """None when the relays of one connection delivered the whole run."""
        events = [event for receipt in receipts for event in receipt.events]
        seen = from_events(events, self.dag_run.dag_id, self.namespace)
        if seen.covers(self.tasks):
            return undelivered(receipt for receipt in receipts if receipt.in_state("waiting"))
        failure = self._elsewhere({event["job_namespace"] for event in events}) or self._dropped(receipts)
        if failure := failure or undelivered(receipt for receipt in receipts if receipt.is_behind):
            return failure
        note = "".join(
            f" The {receipt.label} has dropped {receipt.status['dropped']} events at some time: check its spool's disk."
            for receipt in receipts
            if receipt.status.get("dropped") and receipt.name not in self.dropped_before
        )
        return self._not_emitted(seen, f"the relay for '{receipts[0].name}'", self._log(seen), note)

    def of_marquez(self, stored: StoredRuns, receipts: list[Receipt]) -> BrokenHop:
        found, url = stored.evidence, stored.marquez.url
        if receipts:
            return self.of_relays(receipts) or self._not_stored(found, url, receipts[0])
        if failure := self._elsewhere(stored.namespaces()):
            return failure
        note = " Marquez holds other runs of this DAG, which prove nothing about this one." * stored.has_other_runs
        log = self._log(found)
        missing = found.missing(self.tasks)
        if fault := task_log.delivery_fault(log):
            return BrokenHop(
                Hop.DELIVERY,
                f"{name_tasks(missing[:1], self.task_hosts)} could not deliver its events. "
                f"{DELIVERY_ADVICE[fault[0]]} Its log says: {fault[1]}",
                hosts=self._task_hosts(missing),
            )
        if task_log.emitted(log) and not task_log.provider_trouble(log):
            return BrokenHop(
                Hop.DELIVERY,
                f"{name_tasks(missing[:1], self.task_hosts)} emitted its events, but they are not in {url}. Check the "
                "transport's URL: it may name another backend, or redirect to a login page, which the stock client "
                f"counts as delivered. Behind a relay, run lineage-agent status on that host.{note}",
                hosts=self._task_hosts(missing),
            )
        return self._not_emitted(found, f"Marquez at {url}", log, note)

    def _log(self, found: Evidence) -> list[str]:
        missing = found.missing(self.tasks)
        return self.airflow.log(self.dag_run.dag_id, self.dag_run.run_id, missing[0]) if missing else []

    def _elsewhere(self, namespaces: set[str]) -> BrokenHop | None:
        others = sorted(name for name in namespaces if stored_namespace(name) != stored_namespace(self.namespace))
        if not others:
            return None
        return BrokenHop(
            Hop.NAMESPACE,
            f"Events of this run went to the namespace {', '.join(map(repr, others))}, not to {self.namespace!r}. "
            "Set [openlineage] namespace alike on every Airflow host, or correct the namespace option.",
            namespaces=others,
        )

    def _dropped(self, receipts: list[Receipt]) -> BrokenHop | None:
        for receipt in receipts:
            total = receipt.status.get("dropped") or 0
            if (dropped := total - self.dropped_before.get(receipt.name, total)) > 0:
                return BrokenHop(
                    Hop.RELAY,
                    f"The {receipt.label} dropped {dropped} events during this run, because its spool or disk is "
                    "full. Free some space or raise the spool's limit, and let the backlog drain.",
                    hosts=_hosts([receipt]),
                )
        return None

    def _not_stored(self, found: Evidence, url: str, receipt: Receipt) -> BrokenHop:
        if reopened := [run.job for run in found.runs if run.state == "RUNNING"]:
            return BrokenHop(
                Hop.MARQUEZ,
                f"Every event was delivered, but Marquez shows {', '.join(reopened)} as RUNNING. It keeps the state "
                "that arrives last, so a late START reopens a run. Verify again once every relay has drained.",
            )
        return BrokenHop(
            Hop.DELIVERY,
            f"The {receipt.label} delivered this run to {receipt.status.get('url')}, but Marquez at {url} does not "
            "have all of it. The connection's URL and marquez.url must lead to the same Marquez.",
        )

    def _not_emitted(self, found: Evidence, place: str, log: list[str], note: str) -> BrokenHop:
        if trouble := task_log.provider_trouble(log):
            note = f" The task's log says: {trouble}{note}"
        if not found.runs:
            return BrokenHop(
                Hop.EMISSION,
                f"The run {self.dag_run.run_id} succeeded, but none of its events reached {place}. Check that the "
                "OpenLineage provider is installed, that [openlineage] disabled is not set and that a transport is, "
                f"then restart Airflow.{note}",
            )
        if missing := found.missing(self.tasks):
            # One worker is to blame only when the same settings work on another.
            working = set(self._task_hosts([task for task in self.tasks if task not in missing]))
            mute = {self.task_hosts.get(task.task_id) for task in missing}
            one_worker = bool(working) and None not in mute and not mute & working
            return BrokenHop(
                Hop.WORKER if one_worker else Hop.TASK_EMISSION,
                f"Part of the run reached {place}, but no COMPLETE event of {name_tasks(missing, self.task_hosts)}. "
                "Where that task runs, check the provider and its settings (disabled, transport, "
                f"disabled_for_operators, selective_enable, execution_timeout), then restart the worker.{note}",
                hosts=self._task_hosts(missing),
            )
        return BrokenHop(
            Hop.SCHEDULER_EMISSION,
            f"The tasks' events reached {place}, but the DAG run's COMPLETE event did not. Give every scheduler the "
            f"lineage settings that the tasks have, restart it, and search its log for OpenLineage.{note}",
        )

    def _task_hosts(self, tasks: list[TaskInstance]) -> list[str]:
        return hosts_of(tasks, self.task_hosts)


def _hosts(receipts: Iterable[Receipt]) -> list[str]:
    return sorted({receipt.host for receipt in receipts if receipt.host})
