"""DAGs, plugins, modules and local settings, and the canary that goes with them."""

import base64
import json
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TypedDict

from ....module_utils.host import paths
from ....module_utils.host.task import TaskError
from ....module_utils.releases import project
from ...inventory.hosts import Host, Stack, slug
from ...model import lineage
from ...model.role import Document
from . import examples, follow

_FOLDERS = {
    "dags": "airflow_dags",
    "plugins": "airflow_plugins",
    "modules": "airflow_modules",
    "config": "airflow_local_settings",
}


class Code(TypedDict):
    folders: dict[str, str | None]
    project: str | None
    system_packages: list[str]
    ours: dict[str, str]
    notes: dict[str, str]  # files in the release that say what it was deployed with
    git: Document | None
    follower: follow.Follower | None


def canary_queue(name: str) -> str:
    return f"canary.{slug(name)}"


def canary_schema(host: Host) -> str:
    """A schema for each environment keeps their canaries apart in a Marquez that they share."""
    return "env_" + re.sub(r"\W", "_", host.environment.lower())


def canary_workers(stack: Stack) -> Iterator[str]:
    """A worker whose lineage is off has no canary task."""
    return (name for name in stack.topology.workers if lineage.of_airflow(stack.host(name))["enabled"])


def canary_tasks(stack: Stack) -> dict[str, str]:
    """The worker of each canary task."""
    return {f"copy_on_{slug(name).replace('.', '_')}": name for name in canary_workers(stack)}


def settings(host: Host) -> Code:
    folders: dict[str, str | None] = {}
    for part, variable in _FOLDERS.items():
        folders[part] = path = host[variable]["path"]
        if path and not Path(path).is_dir():
            host.fault(f"{variable}.path names {path}, which is no folder. A relative path starts at the inventory.")
    ours = {"dags/lineage_canary.py": "lineage_canary.py"}
    if len(host.stack.topology.airflow) > 1:
        ours["plugins/lineage_stack_logs.py"] = "lineage_stack_logs.py"
    top, system_packages, git = project_folder(host), [], _git(host)
    follower = follow.settings(host, git)
    notes = follow.notes(follower)
    try:
        if top:
            folders["dags"] = None
            system_packages = project.system_packages(Path(top))
            _check_project(host, Path(top).resolve())
        if digest := project.packages_digest(requirements_file(host), system_packages):
            notes[".packages/controller"] = digest
    except (TaskError, OSError) as error:
        host.fault(f"In {top or 'airflow_requirements'}: {error}")
    return {
        "folders": folders | examples.folders(host),
        "project": top,
        "system_packages": system_packages,
        "ours": ours,
        "notes": notes,
        "git": git,
        "follower": follower,
    }


def _check_project(host: Host, top: Path) -> None:
    project.ignore_rules(top)
    inventory = Path(host.raw.get("inventory_file") or "/").resolve()
    if inventory.is_relative_to(top) and inventory in project.files(top, follow_links=True).values():
        host.stack.warn(
            f"The inventory {inventory} is deployed with the project, where DAGs can read it. "
            "Name its folder in the project's .dockerignore."
        )


@lru_cache
def project_folder(host: Host) -> str | None:
    """airflow_dags.path, if it has Astronomer's layout."""
    dags = host["airflow_dags"]
    if not (dags["path"] and Path(dags["path"]).is_dir()):
        return None
    try:
        is_project, warnings = project.is_project(Path(dags["path"]), dags["layout"])
    except (TaskError, OSError) as error:
        host.fault(f"In {dags['path']}: {error}")
        return None
    for warning in warnings:
        host.stack.warn(warning)
    return dags["path"] if is_project else None


def dag_folder(host: Host) -> str | None:
    """On the controller."""
    top = project_folder(host)
    return f"{top}/dags" if top else host["airflow_dags"]["path"]


def requirements_file(host: Host) -> str | None:
    """On the controller. Of one in the DAGs' repository, only the hosts know."""
    if given := host["airflow_requirements"]:
        return None if _requirements_in_git(host) else str(host.folder / os.path.expanduser(given))
    top = project_folder(host)
    return f"{top}/{project.REQUIREMENTS}" if top and Path(top, project.REQUIREMENTS).is_file() else None


def _requirements_in_git(host: Host) -> str | None:
    given = host["airflow_requirements"]
    return given if given and host["airflow_dags"]["git"] and not given.startswith(("/", "~")) else None


def python_path(host: Host) -> str:
    found = [paths.AIRFLOW_CODE / "config", paths.AIRFLOW_CODE / "modules", paths.AGENT_SOURCE]
    dags = host["airflow_dags"]
    # For "from include.x import y". Only the hosts know the layout of a repository.
    if project_folder(host) or (dags["git"] and dags["layout"] != "dags"):
        found.append(paths.AIRFLOW_CODE)
    return ":".join(map(str, found))


def canary_manifest(host: Host) -> str:
    """It is kept outside the release, so that a new worker joins the canary without a switch of anybody's DAGs."""
    tasks = {task: canary_queue(name) for task, name in canary_tasks(host.stack).items()}
    return json.dumps({"schema": canary_schema(host), "tasks": tasks or {"copy": None}}, indent=2) + "\n"


def _git(host: Host) -> Document | None:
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
    elif dags["deploy_key"] and _has_passphrase(dags["deploy_key"]):
        host.fault(
            "airflow_dags.deploy_key is locked with a passphrase, which nobody can type on the host. "
            "Remove it with ssh-keygen -p -N '' -f FILE, and keep the key in Vault."
        )
    live = None if "no_dags" in host["stack_allow"] else f"{paths.AIRFLOW_CODE}/dags"
    found = {key: value for key, value in dags.items() if key != "path"}
    return found | {"replaces": live, "requirements": _requirements_in_git(host)}


def _has_passphrase(key: str) -> bool:
    openssh = re.search(r"BEGIN OPENSSH PRIVATE KEY-----\s*((?:[A-Za-z0-9+/]\s*){32})", key)
    if openssh:  # its first field names the cipher
        return not base64.b64decode(openssh[1]).startswith(b"openssh-key-v1\0\0\0\0\4none")
    return bool(re.search("BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED", key))
