"""The version of Airflow, and what goes into its environment."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import TypedDict

from packaging.requirements import Requirement

from ....module_utils.releases import lock_text
from ....module_utils.releases.recipe import Asked, Recipe
from ...inventory.hosts import Host
from ...inventory.requirements import Reader, Source, subject
from ...inventory.schema import shown, variables
from ...model import recipes
from . import code, dbt, remote_logs, secrets_backend
from .catalog import LOCKS

_SHIPPED = sorted(path.stem.removeprefix("airflow-") for path in LOCKS.glob("airflow-*.txt"))
_FORBIDDEN = ("openlineage-airflow", "marquez-airflow")
# The agent wraps functions of this provider, so it moves only if the user gives it a version.
_TESTED = ("apache-airflow-providers-openlineage",)


class Release(TypedDict):
    version: str
    lock_file: str
    system_packages: list[str]
    build_needs_system: bool
    imports: list[str]
    forbidden: list[str]


def version(host: Host) -> str:
    scheduler = host.stack.topology.first_scheduler
    given = str(scheduler["airflow_version"]).strip().removeprefix("v")
    match = re.fullmatch(r"([23])\.(\d+)\.\d+", given)
    possible = match and (int(match[1]), int(match[2])) >= (2, 11)
    if given in _SHIPPED or (scheduler["airflow_lock_file"] and possible):
        return given
    hint = ""
    if possible or scheduler["airflow_lock_file"]:
        hint = " Another, from 2.11 on, needs airflow_lock_file: name a new file, and run lineage.stack.lock."
    scheduler.fault(f"airflow_version is {shown(given)}. The supported versions are {' and '.join(_SHIPPED)}.{hint}")
    return str(variables()["airflow_version"]["default"])


def major(host: Host) -> int:
    return int(version(host)[0])


def for_settings(host: Host) -> dict[str, str]:
    """The requirements that settings bring with them, each with its variable."""
    ldap = {"python-ldap==3.4.5": "airflow_ldap"} if host["airflow_ldap"] else {}
    return ldap | remote_logs.providers(host) | secrets_backend.providers(host)


def settings(host: Host) -> Release:
    asks = bool(_asked(host, None)["requirements"] or host["airflow_requirements"] or host["airflow_lock_file"])
    for_running = ["python3-venv"]  # for PythonVirtualenvOperator
    # dbt deps fetches packages with git too.
    if dbt.wanted(host) or any("git+" in line["text"] for line in _asked(host, None)["requirements"]):
        for_running += ["git", "openssh-client"]
    for_building = [
        host.require("airflow_system_packages", name, r"[a-z0-9][a-z0-9+.-]+", "Write package names.")
        for name in host["airflow_system_packages"]
    ]
    imports = ["airflow.providers.openlineage.plugins.listener", "airflow.providers.postgres.hooks.postgres"]
    if host.stack.topology.celery:
        imports.append("airflow.providers.celery.executors.celery_executor")
    if host["airflow_ldap"]:  # python-ldap has no wheels
        for_building += ["gcc", "libldap-dev", "libsasl2-dev", "python3-dev"]
    return {
        "version": version(host),
        "lock_file": host["airflow_lock_file"] or str(_shipped_lock(host)),
        "system_packages": for_running + for_building,
        # A package that is compiled here takes the libraries that it finds, so these must come first.
        "build_needs_system": bool(for_building and (asks or host["airflow_dags"]["git"])),
        "imports": imports,
        "forbidden": list(_FORBIDDEN),
    }


def own_lock(host: Host) -> str:
    """The text of airflow_lock_file, which lineage.stack.lock alone can do without."""
    path = host["airflow_lock_file"]
    if path and not Path(path).exists():
        host.fault(f"airflow_lock_file names {path}, which is missing. Correct the path, or run lineage.stack.lock.")
        return ""
    text = host.read("airflow_lock_file", path) if path else ""
    if text and lock_text.versions(text).get("apache-airflow") != version(host):
        advice = " Run lineage.stack.lock to renew it." if lock_text.header(text) else ""
        host.fault(f"airflow_lock_file names {path}, which does not pin apache-airflow=={version(host)}.{advice}")
    return text


def recipe(host: Host, in_git: Source | None = None, renewing: bool = False) -> Recipe | None:
    """None if a lock file is to be installed as it is. ``renewing`` is for the playbook that writes one."""
    asked = _asked(host, in_git)
    lock = _lock_to_renew(host) if renewing else own_lock(host)
    if not (asked["requirements"] or asked["constraints"] or renewing or lock_text.header(lock)):
        return None
    fixed = [recipes.limit("apache-airflow", f"=={version(host)}", "airflow_version")]
    found = recipes.shipped("airflow", _shipped_lock(host), asked, fixed, _TESTED)
    return recipes.on_lock(found, lock, _TESTED) if lock else found


def _lock_to_renew(host: Host) -> str:
    path = host["airflow_lock_file"]
    text = host.read("airflow_lock_file", path) if path and Path(path).exists() else ""
    if text and not lock_text.header(text):
        host.fault(
            f"airflow_lock_file names {path}, which lineage.stack.lock did not write, and so will not replace. "
            "Put what it adds to Airflow into airflow_requirements, and delete it."
        )
    return text


def _shipped_lock(host: Host) -> Path:
    """For a version that has none, that of its major version."""
    return LOCKS / f"airflow-{next(name for name in _SHIPPED if name[0] == version(host)[0])}.txt"


@lru_cache
def _asked(host: Host, in_git: Source | None) -> Asked:
    reader = Reader(host)
    path = code.requirements_file(host)
    if source := Source(os.path.normpath(path), host.stack.read_file, str(host.folder)) if path else in_git:
        reader.add_file(source, "airflow_requirements")
    for text in host["airflow_packages"]:
        reader.add(text, "airflow_packages")
    for text, variable in for_settings(host).items():
        reader.add(text, variable)
    for line in reader.asked["requirements"]:
        if line["name"] in _FORBIDDEN:
            host.fault(f"{subject(line)} has {line['name']}, which breaks the OpenLineage provider. Remove it.")
    for line in reader.asked["requirements"] + reader.asked["constraints"]:
        if line["name"] in ("apache-airflow", "apache-airflow-core"):
            given = Requirement(line["text"])
            if given.url or not (given.marker or given.specifier.contains(version(host))):
                host.fault(
                    f"{subject(line)} has {shown(line['text'])}, and Airflow is {version(host)}. "
                    "Set the version with airflow_version."
                )
    return reader.asked
