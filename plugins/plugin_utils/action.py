"""The base of every action: it shows that a long task is alive, and has an error printed once."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.playbook.block import Block
from ansible.playbook.task import Task
from ansible.plugins.action import normal
from ansible.utils.display import Display

from .controller import is_ours, refusal, stack_of
from .inventory.hosts import Stack

Result = dict[str, Any]
PROGRESS_SECONDS = 15
# Ansible prints a failure as text, and then its result as JSON.
_ABOVE = {"msg": "See the error above."}


class RefusalError(AnsibleActionFail):
    """A failure on the controller."""

    def __init__(self, message: str) -> None:
        super().__init__(message, result=dict(_ABOVE))  # type: ignore[no-untyped-call]

    @property
    def result_contribution(self) -> Mapping[str, object]:
        return {"failed": True, **_ABOVE}


class Action(normal.ActionModule):
    def run(self, tmp: Any = None, task_vars: Any = None) -> Result:
        with _progress(self._task.delegate_to or task_vars["inventory_hostname"]):
            result = self.perform(dict(self._task.args), task_vars)
        # The message stays where a later task may look for it: in a user's own task, and if nothing is printed.
        printed = result.get("failed") and self._task.failed_when != [False]
        return result | _ABOVE if printed and is_ours(task_vars.get("role_path"), "roles") else result

    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> Result:
        return dict(super().run(None, task_vars))  # type: ignore[no-untyped-call]

    def module(self, args: dict[str, Any], task_vars: dict[str, Any]) -> Result:
        return dict(self._execute_module(module_args=args, task_vars=task_vars))


class LocalAction(Action):
    """Needs no connection to the host."""

    _requires_connection = False

    def stack(self, task_vars: dict[str, Any], role: str | None = None) -> Stack:
        return stack_of(self._task, self._templar, task_vars, role)

    def refuse(self, stack: Stack) -> None:
        if message := refusal(stack):
            raise RefusalError(message)

    def selects(self, tags: tuple[str, ...]) -> bool:
        """Whether --tags and --skip-tags would run a task that has these tags."""
        play = self._task.get_play()
        task = Task(block=Block(play=play))
        task.tags = list(tags)
        return bool(task.evaluate_tags(play.only_tags, play.skip_tags, {}))


@contextmanager
def _progress(host: str) -> Iterator[None]:
    ended = threading.Event()

    def report() -> None:
        for seconds in itertools.count(PROGRESS_SECONDS, PROGRESS_SECONDS):
            if ended.wait(PROGRESS_SECONDS):
                return
            # A drain can take an hour.
            if seconds <= 120 or seconds % 60 == 0:
                Display().display(f"working: [{host}] {seconds} s")

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
