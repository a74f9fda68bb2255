"""Which host does what, from the inventory's groups."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from ..model.producers import ATTACHED
from .schema import shown

if TYPE_CHECKING:
    from .hosts import Host, Stack

AIRFLOW_GROUPS = ("airflow_db", "airflow_scheduler", "airflow_webserver", "airflow_worker")
ATTACHED_GROUPS = tuple(producer.group for producer in ATTACHED)
GROUPS = ("airflow", *AIRFLOW_GROUPS, "marquez", *ATTACHED_GROUPS)


class Topology:
    """Hosts that are only in ``airflow`` take each role whose own group is empty."""

    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        assigned = {name for group in AIRFLOW_GROUPS for name in stack.group(group)}
        self._plain = [name for name in stack.group("airflow") if name not in assigned]
        self.marquez = stack.group("marquez")
        self.schedulers = stack.group("airflow_scheduler") or self._plain
        self.webservers = stack.group("airflow_webserver") or self._plain or self.schedulers[:1]
        self.members = list(dict.fromkeys(name for group in GROUPS for name in stack.group(group)))
        if assigned and not self.schedulers:
            stack.fault("Airflow has no scheduler. Put a host in airflow_scheduler, or in airflow alone.")

    @cached_property
    def first_scheduler(self) -> Host:
        """Its variables decide what all Airflow hosts must have alike."""
        return self._stack.host(self.schedulers[0])

    @property
    def first_webserver(self) -> Host:
        return self._stack.host(self.webservers[0])

    @property
    def first_marquez(self) -> Host:
        """It has Marquez's secrets, and the gateway that producers post to."""
        return self._stack.host(self.marquez[0])

    @cached_property
    def celery(self) -> bool:
        if not self.schedulers:
            return False
        workers = self._stack.group("airflow_worker")
        given = self.first_scheduler["airflow_executor"]
        name = (given or ("celery" if workers else "local")).strip().rpartition(".")[2].lower().removesuffix("executor")
        if name not in ("local", "celery"):
            self.first_scheduler.fault(f"airflow_executor is {shown(given)}. Write local or celery.")
        elif name == "local" and workers:
            self.first_scheduler.fault(
                f"airflow_executor is {shown(given)}, which gives airflow_worker ({workers[0]}) no tasks. "
                "Write celery, or empty that group."
            )
        return name == "celery"

    @cached_property
    def workers(self) -> list[str]:
        return (self._stack.group("airflow_worker") or self._plain or self.schedulers) if self.celery else []

    @cached_property
    def airflow(self) -> dict[str, None]:
        """The hosts that run an Airflow process, as an ordered set."""
        return dict.fromkeys([*self.webservers, *self.schedulers, *self.workers] if self.schedulers else [])

    @cached_property
    def database(self) -> str | None:
        """The host of Airflow's PostgreSQL, unless that is external."""
        if not self.schedulers:
            return None
        named = self._stack.group("airflow_db")
        if self.first_scheduler["airflow_database"]["host"]:
            if named:
                self._stack.fault(
                    f"airflow_database.host names an external server, and airflow_db has {named[0]}. Keep one of them."
                )
            return None
        hosts = named or self._plain or self.schedulers[:1]
        if len(hosts) > 1:
            self._stack.fault(
                f"{', '.join(hosts)} would each hold Airflow's database. "
                "Put exactly one host in airflow_db, or set airflow_database.host."
            )
        return hosts[0]

    @cached_property
    def secrets_host(self) -> str:
        """The host of Airflow's secrets and of its broker."""
        return self.database or self.schedulers[0]

    @cached_property
    def multi_host(self) -> bool:
        """Whether Airflow's parts talk across hosts."""
        return bool(self.schedulers) and len({*self.airflow, self.secrets_host}) > 1
