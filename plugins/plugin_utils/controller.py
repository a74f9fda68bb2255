"""Gives the settings code a play's inventory, as plain Python values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ansible import context
from ansible.errors import AnsibleError, AnsibleValueOmittedError
from ansible.playbook.task import Task
from ansible.template import Templar
from ansible.utils.vars import transform_to_native_types

from . import registry
from .inventory import schema, unquoted
from .inventory.hosts import Stack, UnreadableError
from .inventory.topology import AIRFLOW_GROUPS
from .inventory.typed_text import Reader, Sources, file_of
from .model.producers import PRODUCERS

# Ansible imports an action once, and then forks for each task. What is read here is not read again by every task.
registry.roles()
schema.variables()


class Variables(Mapping[str, Any]):
    """Evaluates a variable only when it is read. Most of a host's variables are not ours.

    A template may refer to a default, but a variable that has only its default is not among these.
    """

    def __init__(self, source: dict[str, Any], defaults: dict[str, Any], templar: Templar, sources: Sources) -> None:
        self._source = dict(source)
        for name in defaults.keys() & source.keys():
            if _holds_defaults(file_of(source[name])):
                del self._source[name]
        self._defaults, self._shared_templar = defaults, templar
        self._reader = Reader(sources, self._source)

    @cached_property
    def _templar(self) -> Templar:
        return self._shared_templar.copy_with_new_env(available_variables=self._defaults | self._source)

    def __getitem__(self, name: str) -> Any:
        if name not in self._source:
            raise KeyError(name)
        try:
            value = self._templar.template(self._source[name])
            if name in schema.variables():
                return self._reader.restored(name, value)
            return transform_to_native_types(value, redact=False)
        except AnsibleValueOmittedError:  # "{{ x | default(omit) }}" leaves it unset
            raise KeyError(name) from None
        except AnsibleError as error:
            raise UnreadableError(error.message) from error

    def __iter__(self) -> Iterator[str]:
        return iter(self._source)

    def __len__(self) -> int:
        return len(self._source)


@cache
def _holds_defaults(path: str | None) -> bool:
    return path is not None and path.endswith("/defaults/main.yml") and is_ours(path, "roles")


def is_ours(path: str | None, folder: str) -> bool:
    return path is not None and Path(path).resolve().is_relative_to(schema.COLLECTION / folder)


def stack_of(task: Task, templar: Templar, task_vars: dict[str, Any], role: str | None) -> Stack:
    """``role`` is the one whose settings are wanted. Without one, the inventory's groups are taken as they are."""

    def read_file(path: str) -> str:
        try:
            content, _ = task.get_loader()._get_file_contents(path)  # decrypts a file under Vault
        except AnsibleError as error:
            raise UnreadableError(error.message) from error
        return bytes(content).decode("utf-8-sig")

    sources = Sources(read_file, context.CLIARGS.get("extra_vars") or ())
    installed = dict(task_vars.get("_common_installation", {}).get("installed", {}))
    defaults = schema.defaults() | {name: value for name, value in installed.items() if value}

    def variables_of(name: str) -> Variables:
        source = task_vars if name == task_vars["inventory_hostname"] else _task_vars_of(name, task, task_vars)
        return Variables(source, defaults, templar, sources)

    groups = task_vars["groups"] if role is None or planned(task_vars) else _implied_groups(role, task_vars)
    slots = task_vars["_common_plan"]["worker_slots"] if role and planned(task_vars) else None
    return Stack(groups, variables_of, read_file, installed, slots)


def planned(task_vars: dict[str, Any]) -> dict[str, list[str]] | None:
    """The roles of each host, in one of this collection's playbooks."""
    return task_vars.get("_common_plan", {}).get("roles") if is_ours(task_vars["playbook_dir"], "playbooks") else None


def _implied_groups(role: str, task_vars: dict[str, Any]) -> dict[str, list[str]]:
    """In a user's own play a role needs no group: the hosts that it runs on are its hosts."""
    groups = dict(task_vars["groups"])
    paths = [task_vars.get("role_path") or "/", *task_vars.get("ansible_parent_role_paths", [])]
    running = {Path(path).name for path in paths if is_ours(path, "roles")} or {role}
    for name, group in ({producer.role: producer.group for producer in PRODUCERS} | {"marquez": "marquez"}).items():
        related = (group, *AIRFLOW_GROUPS) if name == "airflow" else (group,)
        members = [host for one in related for host in groups.get(one, [])]
        in_play = f"lineage.stack.{name}" in task_vars["ansible_role_names"]
        placed = groups.get(group) or (name == "airflow" and groups.get("airflow_scheduler"))
        if not placed and (name in running or in_play):
            groups[group] = task_vars["ansible_play_hosts_all"]
        elif name in running and task_vars["inventory_hostname"] not in members:
            groups[group] = [*groups.get(group, []), task_vars["inventory_hostname"]]
    return groups


def _task_vars_of(name: str, task: Task, task_vars: dict[str, Any]) -> dict[str, Any]:
    """What this task would see on another host. hostvars lacks the variables of the play and of the role's call."""
    hostvars = task_vars["hostvars"]
    found: dict[str, Any] = hostvars._variable_manager.get_vars(
        play=task.get_play(),
        host=hostvars._inventory.get_host(name),
        task=task,
        _hosts=task_vars["ansible_play_batch"],
        _hosts_all=task_vars["ansible_play_hosts_all"],
    )
    return found


def view(stack: Stack, host: str, role: str, name: str, inputs: Mapping[str, Any]) -> Any:
    """What a function of a role's settings gives for a host."""
    return unquoted.typed(getattr(registry.role(role), name)(stack.host(host), **inputs))


def failed_hosts(task_vars: dict[str, Any]) -> list[str]:
    live = set(task_vars["ansible_play_hosts"])
    return [name for name in task_vars["ansible_play_hosts_all"] if name not in live]


def registered(task_vars: dict[str, Any], variable: str) -> dict[str, Any]:
    """What earlier tasks left in a variable, on each host of the play that has not failed."""
    found = {name: task_vars["hostvars"].raw_get(name).get(variable) for name in task_vars["ansible_play_hosts"]}
    return {name: value for name, value in found.items() if value is not None}


def refusal(stack: Stack) -> str | None:
    faults = stack.faults()
    heading = f"The inventory has {len(faults)} {'fault' if len(faults) == 1 else 'faults'}:"
    return "\n- ".join([heading, *faults]) if faults else None
