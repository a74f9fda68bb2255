"""The steps of site.yml: which task file of which role runs on which hosts, in which order and under which tags.

A conditional task in a playbook costs time and output even when it is skipped. A step that no host needs costs neither.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from .inventory.hosts import Host, Stack
from .model.producers import ATTACHED
from .roles import airflow, gateway, lineage_verify, openlineage, pgbouncer
from .roles.airflow import pooling

Tags = tuple[str, ...]
Facts = Mapping[str, Any]  # what the module host_check has found


@dataclass(frozen=True)
class Target:
    """A host of the play. ``checked`` has the facts of all of them, and is empty before and without their check."""

    host: Host
    roles: list[str]
    checked: Mapping[str, Facts]
    limited: bool

    def fact(self, name: str) -> Any:
        return self.checked.get(self.host.name, {}).get(name)


@dataclass(frozen=True)
class Step:
    """Runs on the hosts that have one of the roles ``on``, by default its own, and for which ``when`` holds."""

    role: str
    tasks: str
    tags: Tags
    when: Callable[[Target], object] = lambda target: True
    on: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()  # roles whose earlier steps run with it, whatever the tags
    once: bool = False  # it delegates each task, so any one host can carry it


class Planned(TypedDict):
    role: str
    tasks: str
    hosts: list[str]
    once: bool
    everywhere: bool


def _has_gateway(target: Target) -> bool:
    stack = target.host.stack
    return bool(stack.topology.marquez) and gateway.fronts_marquez(stack.host(stack.topology.marquez[0]))


def _is_multi_host(target: Target) -> bool:
    return target.host.stack.topology.multi_host


def _has_former_relays(target: Target) -> bool:
    return bool(set(target.fact("relays") or ()) - set(openlineage.retirement(target.host)["wanted"]))


def _may_be_restored(target: Target) -> bool:
    """Of a Marquez that is not in the play, only the step itself can find out."""
    marquez = target.host.stack.topology.marquez[:1]
    return any(name not in target.checked or target.checked[name].get("restored") for name in marquez)


def _sends_backups(target: Target) -> bool:
    return bool(target.host["backup_copy_to"] or target.host["backup_command"])


def _has_copies(target: Target) -> bool:
    return len(target.host.stack.topology.members) > 1 or _sends_backups(target) or bool(target.fact("peered"))


def _had_monitor(target: Target) -> bool:
    return any(unit.startswith("lineage-monitor") for unit in target.fact("retired_units") or ())


def _has_unused_pgbouncer(target: Target) -> bool:
    """A host that the play leaves out would go on using it."""
    return pgbouncer.UNIT in (target.fact("retired_units") or ()) and not target.limited


def _follows(target: Target) -> bool:
    return "airflow" in target.roles and bool(target.host["airflow_dags"]["follow"])


def _has_remote_stores(target: Target) -> bool:
    return bool(target.host["airflow_remote_logs"] or target.host["airflow_secrets_backend"])


def _has_lineage_tests(target: Target) -> bool:
    topology = target.host.stack.topology
    return bool(topology.airflow and topology.first_scheduler["lineage_verify_dags"])


_ANY, _AGENT, _RELAYS = ("stack_host",), ("lineage_agent",), ("openlineage",)
_BASE, _LINEAGE, _AIRFLOW = ("marquez", "gateway", "lineage", "airflow"), ("lineage", "airflow"), ("airflow",)
_VERIFY = ("verify",)

STAGES: dict[str, list[Step]] = {
    "check": [
        Step("_common", "ask_absent", ("always",), lambda t: t.limited, on=_ANY),
        Step("backup", "check", ("always",), _sends_backups),
        *(Step(producer.role, "check", ("lineage", producer.tag)) for producer in ATTACHED),
    ],
    "backend": [
        Step("stack_host", "deploy", _BASE, on=_AGENT),
        Step("bundle", "deploy", _BASE),
        Step("lineage_agent", "deploy", _BASE, needs=("stack_host", "bundle")),
        Step("tls", "deploy", _BASE, needs=_AGENT),
        Step("_common", "retire_units", _BASE, lambda t: t.fact("retired_units"), on=_ANY),
        Step("docker_engine", "deploy", ("marquez",), needs=_ANY),
        Step("docker_engine", "note", ("marquez",), lambda t: t.fact("containers")),
        Step("marquez", "deploy", ("marquez",), needs=("docker_engine", *_AGENT)),
        # The gateway leads to Airflow's port, so a change of that is whole only with it.
        Step("gateway", "deploy", ("gateway", "airflow"), needs=_ANY),
        Step("restore", "resend", ("marquez",), lambda t: t.fact("unsent"), on=("marquez",)),
    ],
    # Nothing that a running Airflow depends on changes until the new release and its DAGs have passed their tests.
    "airflow": [
        Step("openlineage", "read_gateway", _LINEAGE, _has_gateway),
        Step("openlineage", "drain", _LINEAGE, _has_former_relays),
        Step("openlineage", "deploy", _LINEAGE, needs=_AGENT),
        Step("openlineage", "intakes", _LINEAGE, on=tuple(producer.role for producer in ATTACHED)),
        Step("openlineage", "resend", _LINEAGE, _may_be_restored),
        Step("airflow", "secrets", _AIRFLOW, on=("airflow", "postgresql")),
        Step("airflow", "read_webserver", _AIRFLOW, _is_multi_host),
        Step("airflow", "git", _AIRFLOW, lambda t: t.host["airflow_dags"]["git"]),
        Step("airflow", "resolve", _AIRFLOW, lambda t: t.host["airflow_dags"]["git"] or airflow.recipes(t.host)),
        Step("airflow", "dbt", _AIRFLOW, lambda t: airflow.dbt.wanted(t.host)),
        Step("airflow", "prepare", _AIRFLOW, needs=_RELAYS),
        Step("airflow", "remote_check", _AIRFLOW, _has_remote_stores),
        Step("postgresql", "admit", _AIRFLOW, _is_multi_host),
        Step("postgresql", "deploy", _AIRFLOW, needs=_ANY),
        Step("redis", "deploy", _AIRFLOW, needs=_ANY),
        Step("pgbouncer", "deploy", _AIRFLOW, needs=_ANY),
        Step("airflow", "pooled", _AIRFLOW, lambda t: pooling.pool(t.host.stack)),
        Step("airflow", "activate", _AIRFLOW),
        Step("pgbouncer", "remove", _AIRFLOW, _has_unused_pgbouncer, on=_ANY),
        Step("airflow", "announce", _AIRFLOW, lambda t: t.limited),
        Step("marquez", "firewall", _AIRFLOW, lambda t: "airflow" in t.roles and t.host["airflow_run_as_users"]),
        Step("airflow", "only_config", ("never", "config")),
        Step("airflow", "only_dags", ("never", "dags")),
        Step("airflow", "follow", (*_AIRFLOW, "dags"), _follows),
        Step("airflow", "unfollow", (*_AIRFLOW, "dags"), lambda t: t.fact("follower") and not _follows(t), on=_ANY),
    ],
    "upkeep": [
        *(Step(producer.role, "deploy", ("lineage", producer.tag), needs=_RELAYS) for producer in ATTACHED),
        # Only now has every producer left them.
        Step("openlineage", "retire", _LINEAGE, _has_former_relays, on=_ANY),
        Step("lineage_examples", "main", ("examples",)),
        Step("housekeeping", "deploy", ("upkeep",), needs=_AGENT),
        Step("backup", "deploy", ("backups",), needs=_AGENT),
        Step("backup", "copies", ("backups",), _has_copies, on=("airflow", "marquez", "backup"), needs=_AGENT),
        Step("lineage_monitor", "read_gateway", ("monitor",), _has_gateway),
        Step("lineage_monitor", "deploy", ("monitor",), needs=("tls", *_AGENT)),
        Step("lineage_monitor", "remove", ("monitor",), _had_monitor, on=_ANY),
        Step("lineage_metrics", "deploy", ("metrics",), needs=("tls", *_AGENT)),
    ],
    "proof": [
        Step("lineage_verify", "read_gateway", _VERIFY, _has_gateway, on=_ANY, once=True),
        Step("lineage_verify", "canary", _VERIFY, on=_ANY, once=True),
        Step("lineage_verify", "receipts", _VERIFY, _is_multi_host, on=_ANY, once=True),
        Step("lineage_verify", "tests", _VERIFY, lambda t: not t.checked or _has_lineage_tests(t), _ANY, once=True),
        Step("lineage_verify", "duplicates", _VERIFY, lambda t: not t.checked, on=_ANY, once=True),
        Step("lineage_verify", "note", _VERIFY, on=_ANY, once=True),
        *(Step(producer.role, "verify", ("verify", "verify_engines")) for producer in ATTACHED),
        Step("lineage_verify", "audit", _VERIFY, lambda t: not t.checked and lineage_verify.is_audited(t.host), _ANY),
        Step("lineage_monitor", "problems", ("always",), lambda t: not t.checked or t.fact("critical")),
    ],
}


def stages(
    stack: Stack, roles: Mapping[str, list[str]], checked: Mapping[str, Facts], selects: Callable[[Tags], bool]
) -> dict[str, list[Planned]]:
    """``roles`` has the hosts of the play. Before their check, only the stages check and proof can be known."""
    wanted = [(stage, step) for stage in STAGES for step in STAGES[stage] if checked or stage in ("check", "proof")]
    selected = {step.tags: selects(step.tags) for _, step in wanted}
    hosts: list[list[str]] = [[] for _ in wanted]
    for name in roles:
        target = Target(stack.host(name), roles[name], checked, len(roles) < len(stack.topology.members))
        needed: set[str] = set()
        for (_, step), chosen in zip(reversed(wanted), reversed(hosts), strict=True):
            if (selected[step.tags] or step.role in needed) and _applies(step, target):
                chosen.append(name)
                needed.update(step.needs)
    found: dict[str, list[Planned]] = {stage: [] for stage, _ in wanted}
    for (stage, step), chosen in zip(wanted, hosts, strict=True):
        if chosen:
            everywhere = len(roles) == (1 if step.once else len(chosen))
            plan = Planned(role=step.role, tasks=step.tasks, hosts=chosen, once=step.once, everywhere=everywhere)
            found[stage].append(plan)
    return found


def _applies(step: Step, target: Target) -> bool:
    # A host that was away when it was checked gets nothing.
    present = step.once or not target.fact("unreachable")
    return present and not set(target.roles).isdisjoint(step.on or [step.role]) and bool(step.when(target))
