"""The one wait for the end of a DAG run. It explains one that fails or does not move."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from . import task_log
from .airflow import Airflow, DagRun, TaskInstance
from .clock import Deadline
from .errors import BrokenHop, Hop
from .readiness import Health

# An idle worker takes a task well within this time, and counting its running tasks is a costly query.
LOAD_INTERVAL = 5
# The API server shares its cores with the task, so most looks ask for the run's state alone.
TASKS_INTERVAL = 2.0


@dataclass
class Execution:
    airflow: Airflow
    health: Health
    deadline: Deadline
    dag_id: str
    run_id: str
    task_hosts: Mapping[str, str] = field(default_factory=dict)
    concurrency: Mapping[str, int] = field(default_factory=dict)
    _ignored_since: dict[str, float] = field(default_factory=dict)
    _hostnames: dict[str, set[str]] = field(default_factory=dict)
    _full_hosts: set[str] = field(default_factory=set)
    _load_read_at: float = 0

    def wait(self) -> DagRun:
        tasks: list[TaskInstance] = []
        tasks_due = TASKS_INTERVAL
        for waited in self.deadline.polls():
            run = self.airflow.dag_run(self.dag_id, self.run_id)
            if run is None:
                raise BrokenHop(Hop.DAG, f"The DAG {self.dag_id} has no run {self.run_id}. Check dag_id and run_id.")
            if (state := run["state"]) not in ("success", "failed") and waited < tasks_due and not self.deadline.passed:
                continue
            tasks_due = waited + TASKS_INTERVAL
            tasks = self.airflow.task_instances(self.dag_id, self.run_id)
            if failed := [task for task in tasks if task.state == "failed"]:
                raise self._failed(failed)
            if state == "failed":
                raise BrokenHop(
                    Hop.DAG,
                    f"The run {self.run_id} of {self.dag_id} failed although no task did: it timed out, or was marked "
                    "as failed. Look at it in Airflow.",
                )
            if state == "success":
                return DagRun.of(self.dag_id, self.run_id, run, tasks)
            self.health.check()
            self._watch_workers([t for t in tasks if t.state == "queued" and t.task_id in self.task_hosts], run)
        raise self._unfinished(state, tasks)

    def _watch_workers(self, queued: list[TaskInstance], run: Mapping[str, str]) -> None:
        """Fail when a worker with a free slot leaves its task in the queue."""
        now = self.deadline.elapsed
        self._ignored_since = {task.task_id: self._ignored_since.get(task.task_id, now) for task in queued}
        if not queued:
            return
        if self.concurrency and now - max(self._load_read_at, min(self._ignored_since.values())) >= LOAD_INTERVAL:
            self._load_read_at = now
            self._full_hosts = self._find_full_hosts(queued, datetime.fromisoformat(run["start_date"]))
        free = [task for task in queued if self.task_hosts[task.task_id] not in self._full_hosts]
        self._ignored_since.update({task.task_id: now for task in queued if task not in free})
        patience = max(20, self.deadline.seconds / 3)
        if stuck := [task for task in free if now - self._ignored_since[task.task_id] >= patience]:
            raise self._not_taken(stuck)

    def _find_full_hosts(self, queued: list[TaskInstance], start: datetime) -> set[str]:
        running = [task.hostname for task in self.airflow.task_instances("~", "~", state="running")]
        if not self._hostnames:
            self._learn_hostnames(start)
        full = set()
        for host in {self.task_hosts[task.task_id] for task in queued} & set(self.concurrency):
            taken = sum(name in self._hostnames[host] or _same_host(name, host) for name in running)
            if taken >= self.concurrency[host]:
                full.add(host)
        return full

    def _learn_hostnames(self, start: datetime) -> None:
        """Airflow may know a worker by another name than the inventory does. Recent runs of its task tell which."""
        self._hostnames = {host: set() for host in self.task_hosts.values()}
        since = (start - timedelta(days=30)).isoformat()
        with suppress(BrokenHop):
            for task in self.airflow.task_instances(self.dag_id, "~", state="success", start_date_gte=since):
                if task.task_id in self.task_hosts and task.hostname:
                    self._hostnames[self.task_hosts[task.task_id]].add(task.hostname)

    def _failed(self, failed: list[TaskInstance]) -> BrokenHop:
        error = task_log.last_error(self.airflow.log(self.dag_id, self.run_id, failed[0]))
        if not error and not any(task.hostname for task in failed):
            return BrokenHop(
                Hop.WORKER,
                f"{self._name(failed)} failed without starting. Read the worker's and the scheduler's logs. A worker "
                "needs the DAG's file and, on Airflow 3, the execution API's URL and the same JWT secret.",
                hosts=self._hosts(failed),
            )
        return BrokenHop(
            Hop.TASK,
            f"{self._name(failed)} failed in the run {self.run_id}. "
            "Read the task's log in Airflow, and correct what it reports."
            + (f" Its last error: {error}" if error else ""),
            hosts=self._hosts(failed),
        )

    def _not_taken(self, tasks: list[TaskInstance]) -> BrokenHop:
        return BrokenHop(
            Hop.WORKER,
            f"No worker took {self._name(tasks)} from the queue {', '.join(sorted({t.queue for t in tasks}))}. "
            "Check that the worker runs, serves that queue, has a free slot and reaches the broker.",
            hosts=self._hosts(tasks),
        )

    def _unfinished(self, state: str, tasks: list[TaskInstance]) -> BrokenHop:
        late = f"The run {self.run_id} did not end within {self.deadline.seconds:.0f} s"
        if queued := [task for task in tasks if task.state == "queued"]:
            if ignored := [task for task in queued if self.task_hosts.get(task.task_id) not in self._full_hosts]:
                return self._not_taken(ignored)
            return BrokenHop(
                Hop.BUSY,
                f"{late}: every slot is taken on {', '.join(self._hosts(queued))}. The lineage is unproven. "
                "Verify again later, or raise timeout.",
                hosts=self._hosts(queued),
            )
        if scheduled := [task for task in tasks if task.state == "scheduled"]:
            return BrokenHop(
                Hop.BUSY,
                f"{late}: {self._name(scheduled)} got no slot in the pool {scheduled[0].pool} or under "
                "[core] parallelism. Verify again later, or raise timeout.",
                hosts=self._hosts(scheduled),
            )
        if active := [task for task in tasks if task.state not in (None, "success", "skipped", "removed")]:
            return BrokenHop(
                Hop.TASK,
                f"{late}: {self._name(active)} is still {active[0].state}. Read its log, or raise timeout.",
                hosts=self._hosts(active),
            )
        return BrokenHop(
            Hop.SCHEDULER,
            f"{late}: it is {state}, and the scheduler starts no task. Read the scheduler's log, and check whether "
            "the DAG is paused or earlier runs fill its max_active_runs.",
        )

    def _hosts(self, tasks: list[TaskInstance]) -> list[str]:
        return hosts_of(tasks, self.task_hosts)

    def _name(self, tasks: list[TaskInstance]) -> str:
        return name_tasks(tasks, self.task_hosts)


def hosts_of(tasks: list[TaskInstance], task_hosts: Mapping[str, str]) -> list[str]:
    return sorted({task_hosts.get(task.task_id, task.hostname) for task in tasks} - {""})


def name_tasks(tasks: list[TaskInstance], task_hosts: Mapping[str, str]) -> str:
    hosts = {task.task_id: task_hosts.get(task.task_id, task.hostname) for task in tasks}
    names = [f"{task} on {host}" if host else task for task, host in sorted(hosts.items())]
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if names[10:] else "")


def _same_host(one: str, other: str) -> bool:
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")
