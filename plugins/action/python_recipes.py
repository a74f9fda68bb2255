"""Reads the requirements, also from a commit on the host, and gives the recipes of Airflow's environments."""

from __future__ import annotations

import base64
from typing import Any

from ..module_utils.host.platform import SYSTEMS
from ..plugin_utils.action import Action, RefusalError
from ..plugin_utils.controller import refusal, registered, stack_of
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
        recipes = airflow.recipes(host, in_git, renewing=args.get("renewing", False))
        locks = bundle.locks(host, recipes, python) if bundle.applies(host) and not args.get("renewing") else {}
        if message := refusal(stack):
            raise RefusalError(message)
        checked = registered(task_vars, "_common_host")
        # A new host has no lock from earlier plays. One that the play leaves out is taken to be deployed.
        hosts = [stack.topology.first_scheduler.name, *stack.topology.airflow]
        deployed = (name for name in hosts if name not in checked or checked[name].get("airflow_release"))
        return {
            "changed": False,
            "recipes": {name: recipe for name, recipe in recipes.items() if name not in locks},
            "locks": locks,
            "logins": [login for recipe in recipes.values() for login in recipe["asked"]["logins"]],
            "python": python,
            "resolver": next(deployed, hosts[0]),
            "_ansible_no_log": True,
        }
