"""Reads the requirements, also from a commit on the host, and gives the recipes of Airflow's environments."""

from __future__ import annotations

import base64
from typing import Any

from ansible.utils.display import Display

from ..module_utils.host.platform import SYSTEMS
from ..module_utils.releases import lock_text
from ..module_utils.releases.recipe import ready_lock
from ..plugin_utils.action import Action, RefusalError
from ..plugin_utils.controller import refusal, registered, stack_of
from ..plugin_utils.inventory.hosts import Stack
from ..plugin_utils.inventory.requirements import Source
from ..plugin_utils.roles import airflow, bundle


class ActionModule(Action):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        def read(path: str) -> str:
            self._connection._play_context.no_log = True  # the file may hold a token, and -vvv shows what a module says
            found = self.module({"path": path, "repository": args["repository"]}, task_vars)
            if found.get("content") is None:
                raise FileNotFoundError(path)
            return base64.b64decode(found["content"]).decode("utf-8-sig")

        stack = stack_of(self._task, self._templar, task_vars, "airflow")
        host, python = stack.host(task_vars["inventory_hostname"]), SYSTEMS[args["system"]].python
        in_git = Source(args["requirements"], read, args["repository"]) if args.get("requirements") else None
        renewing = args.get("renewing", False)
        recipes, locks = airflow.recipes(host, in_git, renewing), {}
        if bundle.applies(host) and renewing:
            recipes = {name: bundle.on_its_lock(host, recipe) for name, recipe in recipes.items()}
        elif bundle.applies(host):
            locks = bundle.locks(host, recipes, python)
        if message := refusal(stack):
            raise RefusalError(message)
        if not renewing and any(lock_text.header(r["base"]) and not ready_lock(r, python) for r in recipes.values()):
            Display().warning(
                f"airflow_lock_file was not written for today's requirements on Python {python}, so its pins are "
                "only preferred. Run lineage.stack.lock to renew it."
            )
        return {
            "changed": False,
            "recipes": {name: recipe for name, recipe in recipes.items() if name not in locks},
            "locks": locks,
            "logins": [login for recipe in recipes.values() for login in recipe["asked"]["logins"]],
            "python": python,
            "resolver": _resolver(stack, task_vars),
            "_ansible_no_log": True,
        }


def _resolver(stack: Stack, task_vars: dict[str, Any]) -> str:
    """The first scheduler, unless it is new or away: the locks of earlier plays are where Airflow is deployed."""
    answers = registered(task_vars, "_common_host")
    for asked in registered(task_vars, "_common_absent").values():
        answers |= {answer["item"]: answer for answer in asked.get("results", ()) if answer.get("memory")}
    hosts = [name for name in (*stack.topology.schedulers, *stack.topology.airflow) if name in answers]
    deployed = [name for name in hosts if answers[name].get("memory", {}).get("airflow")]
    return str([*deployed, *hosts, task_vars["inventory_hostname"]][0])
