"""The version of Airflow, and what goes into its environment."""

import re
from typing import TypedDict

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ...inventory.hosts import Host
from ...inventory.schema import shown, variables
from .catalog import LOCKS

_SHIPPED = sorted(path.stem.removeprefix("airflow-") for path in LOCKS.glob("airflow-*.txt"))
_FORBIDDEN = ("openlineage-airflow", "marquez-airflow")


class Release(TypedDict):
    version: str
    lock_file: str
    packages: list[str]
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
        hint = " Another, from 2.11 on, needs airflow_lock_file: see docs/start/install.md."
    scheduler.fault(f"airflow_version is {shown(given)}. The supported versions are {' and '.join(_SHIPPED)}.{hint}")
    return str(variables()["airflow_version"]["default"])


def major(host: Host) -> int:
    return int(version(host)[0])


def settings(host: Host) -> Release:
    lock_file = host["airflow_lock_file"] or str(LOCKS / f"airflow-{version(host)}.txt")
    if host["airflow_lock_file"]:
        text = host.read("airflow_lock_file", lock_file)
        if text and not re.search(rf"^apache-airflow=={re.escape(version(host))}\b", text, re.MULTILINE):
            host.fault(f"airflow_lock_file names {lock_file}, which does not pin apache-airflow=={version(host)}.")
    packages = [_requirement(host, text) for text in host["airflow_packages"]]
    for_running = ["python3-venv"]  # for PythonVirtualenvOperator
    if host["airflow_dags"]["git"]:
        for_running += ["git", "openssh-client"]
    for_building = [
        host.require("airflow_system_packages", name, r"[a-z0-9][a-z0-9+.-]+", "Write package names.")
        for name in host["airflow_system_packages"]
    ]
    imports = ["airflow.providers.openlineage.plugins.listener", "airflow.providers.postgres.hooks.postgres"]
    if host.stack.topology.celery:
        imports.append("airflow.providers.celery.executors.celery_executor")
    if host["airflow_ldap"]:
        packages.append("python-ldap==3.4.5")  # it has no wheels
        for_building += ["gcc", "libldap-dev", "libsasl2-dev", "python3-dev"]
    return {
        "version": version(host),
        "lock_file": lock_file,
        "packages": packages,
        "system_packages": for_running + for_building,
        # A package that is compiled here takes the libraries that it finds, so these must come first.
        "build_needs_system": bool(for_building and (packages or host["airflow_lock_file"])),
        "imports": imports,
        "forbidden": list(_FORBIDDEN),
    }


def _requirement(host: Host, text: str) -> str:
    text = text.strip()
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        requirement = None
    if requirement is None or "\n" in text:
        host.fault(f"airflow_packages has {shown(text)}. Write a requirement: name, name==1.0 or name @ URL.")
        return text
    name = canonicalize_name(requirement.name)
    if name in _FORBIDDEN:
        host.fault(f"airflow_packages has {name}, which breaks the OpenLineage provider. Remove it.")
    elif name in ("apache-airflow", "apache-airflow-core") and (requirement.specifier or requirement.url):
        host.fault(f"airflow_packages has {shown(text)}. Set the version with airflow_version.")
    return text
