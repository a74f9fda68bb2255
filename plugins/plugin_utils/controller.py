"""Gives the settings code a play's inventory, as plain Python values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ansible import context
from ansible.errors import AnsibleError, AnsibleValueOmittedError
from ansible.plugins.action import ActionBase
from ansible.template import Templar
from ansible.utils.vars import transform_to_native_types

from . import registry
from .inventory import schema
from .inventory.hosts import Stack, UnreadableError
from .inventory.typed_text import Reader, Sources, file_of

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
    return path is not None and Path(path).resolve() == schema.DEFAULTS_FILE


def stack_of(action: ActionBase, task_vars: dict[str, Any], groups: Mapping[str, list[str]]) -> Stack:
    def read_file(path: str) -> str:
        try:
            content, _ = action._loader._get_file_contents(path)  # decrypts a file under Vault
        except AnsibleError as error:
            raise UnreadableError(error.message) from error
        return bytes(content).decode("utf-8-sig")

    sources = Sources(read_file, context.CLIARGS.get("extra_vars") or ())
    running = installed(task_vars)
    defaults = schema.defaults() | {name: value for name, value in running.items() if value}

    def variables_of(name: str) -> Variables:
        source = task_vars if name == task_vars["inventory_hostname"] else _task_vars_of(name, action, task_vars)
        return Variables(source, defaults, action._templar, sources)

    return Stack(groups, variables_of, read_file, running)


def _task_vars_of(name: str, action: ActionBase, task_vars: dict[str, Any]) -> dict[str, Any]:
    """What this task would see on another host. hostvars lacks the variables of the play and of the role's call."""
    hostvars = task_vars["hostvars"]
    found: dict[str, Any] = hostvars._variable_manager.get_vars(
        play=action._task.get_play(),
        host=hostvars._inventory.get_host(name),
        task=action._task,
        _hosts=task_vars["ansible_play_batch"],
        _hosts_all=task_vars["ansible_play_hosts_all"],
    )
    return found


def installed(variables: Mapping[str, Any]) -> dict[str, Any]:
    return dict(variables.get("__stack_installation", {}).get("value", {}).get("installed", {}))


def refusal(stack: Stack) -> dict[str, Any] | None:
    faults = stack.faults()
    if not faults:
        return None
    heading = f"The inventory has {len(faults)} {'fault' if len(faults) == 1 else 'faults'}:"
    return {"failed": True, "changed": False, "msg": "\n- ".join([heading, *faults])}
