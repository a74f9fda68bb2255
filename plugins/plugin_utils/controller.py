"""Gives the settings code a play's inventory, as plain Python values."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleError, AnsibleValueOmittedError
from ansible.plugins.action import ActionBase
from ansible.utils.vars import transform_to_native_types

from .settings import registry, schema
from .settings.inventory import Stack, UnreadableError

# Ansible imports an action once, and then forks for each task. What is read here is not read again by every task.
registry.roles()
schema.variables()


class Variables(Mapping[str, Any]):
    """Evaluates a variable only when it is read. Most of a host's variables are not ours."""

    def __init__(self, source: Mapping[str, Any], evaluate: Callable[[Any], Any]) -> None:
        self._source, self._evaluate = source, evaluate

    def __getitem__(self, name: str) -> Any:
        if name not in self._source:
            raise KeyError(name)
        try:
            return transform_to_native_types(self._evaluate(self._source[name]), redact=False)
        except AnsibleValueOmittedError:  # "{{ x | default(omit) }}" leaves it unset
            raise KeyError(name) from None
        except AnsibleError as error:
            raise UnreadableError(error.message) from error

    def __iter__(self) -> Iterator[str]:
        return iter(self._source)

    def __len__(self) -> int:
        return len(self._source)


def stack_of(action: ActionBase, task_vars: dict[str, Any], groups: Mapping[str, list[str]]) -> Stack:
    def variables_of(name: str) -> Variables:
        # Only the task's own host has the variables of the play and of the role's call.
        if name == task_vars["inventory_hostname"]:
            return Variables(task_vars, action._templar.template)
        # Read through hostvars, a variable could not itself refer to hostvars, as inventories often do.
        hostvars = task_vars["hostvars"]
        raw = hostvars.raw_get(name)
        return Variables(
            raw, action._templar.copy_with_new_env(available_variables=raw | {"hostvars": hostvars}).template
        )

    def read_file(path: str) -> str:
        try:
            content, _ = action._loader._get_file_contents(path)  # decrypts a file under Vault
        except AnsibleError as error:
            raise UnreadableError(error.message) from error
        return bytes(content).decode("utf-8-sig")

    return Stack(groups, variables_of, read_file, installed(task_vars))


def installed(variables: Mapping[str, Any]) -> dict[str, Any]:
    return dict(variables.get("__stack_installation", {}).get("value", {}).get("installed", {}))


def refusal(stack: Stack) -> dict[str, Any] | None:
    faults = stack.faults()
    if not faults:
        return None
    heading = f"The inventory has {len(faults)} {'fault' if len(faults) == 1 else 'faults'}:"
    return {"failed": True, "changed": False, "msg": "\n- ".join([heading, *faults])}
