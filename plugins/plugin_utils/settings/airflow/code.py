"""DAGs, plugins, modules and local settings, and the canary that goes with them."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from ..inventory import Host, Stack, slug
from . import examples
from .lineage import lineage

_FOLDERS = {
    "dags": "airflow_dags",
    "plugins": "airflow_plugins",
    "modules": "airflow_modules",
    "config": "airflow_local_settings",
}


def canary_queue(name: str) -> str:
    return f"canary.{slug(name)}"


def canary_schema(host: Host) -> str:
    """A schema for each environment keeps their canaries apart in a Marquez that they share."""
    return "env_" + re.sub(r"\W", "_", host.environment.lower())


def canary_tasks(stack: Stack) -> dict[str, str]:
    """The worker of each canary task. A worker whose lineage is off has none."""
    emitting = [name for name in stack.topology.workers if lineage(stack.host(name))["enabled"]]
    return {f"copy_on_{slug(name).replace('.', '_')}": name for name in emitting}


def settings(host: Host) -> dict[str, Any]:
    folders = {}
    for part, variable in _FOLDERS.items():
        folders[part] = path = host[variable]["path"]
        if path and not Path(path).is_dir():
            host.fault(f"{variable}.path names {path}, which is no folder. A relative path starts at the inventory.")
    return {"folders": folders | examples.folders(host), "git": _git(host)}


def canary_manifest(host: Host) -> str:
    """It is kept outside the release, so that a new worker joins the canary without a switch of anybody's DAGs."""
    tasks = {task: canary_queue(name) for task, name in canary_tasks(host.stack).items()}
    return json.dumps({"schema": canary_schema(host), "tasks": tasks or {"copy": None}}, indent=2) + "\n"


def _git(host: Host) -> dict[str, Any] | None:
    dags = host["airflow_dags"]
    if not dags["git"]:
        return None
    if dags["path"]:
        host.fault("airflow_dags has both path and git. Keep one; a folder inside the repository is subdir.")
    if dags["git"].startswith("-") or not re.search(r"[:/]", dags["git"]):
        host.fault("airflow_dags.git is no URL of a repository. Write https://host/repo.git or user@host:repo.git.")
    advice = "Write a branch, a tag or a full commit id."
    host.require("airflow_dags.version", dags["version"] or "", r"\w[^\s:^~?*\[\\]*", advice)
    advice = "Write a folder inside the repository."
    host.require("airflow_dags.subdir", dags["subdir"], r"(?!/)(?!(.*/)?\.\.(/|$)).+", advice)
    if dags["deploy_key"] and "PRIVATE KEY" not in dags["deploy_key"]:
        host.fault("airflow_dags.deploy_key is no private key. Give its text, such as from Vault, and not its path.")
    return {key: value for key, value in dags.items() if key != "path"}
