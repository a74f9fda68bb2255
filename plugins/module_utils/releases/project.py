"""A project as Astronomer lays it out: dags, include and plugins, beside requirements.txt and packages.txt."""

from __future__ import annotations

import hashlib
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from ..host import paths
from ..host.files import read
from ..host.task import TaskError
from . import dag_files
from .recipe import logical_lines

REQUIREMENTS = "requirements.txt"
SYSTEM_PACKAGES = "packages.txt"
# The collection puts these into a release, and Airflow keeps the last in its home.
RESERVED = (paths.AIRFLOW_DBT.name, paths.AIRFLOW_DBT_COMMANDS.name, "lineage_examples", "logs")
_MARKS = (".astro", SYSTEM_PACKAGES, "include")
OWN_FOLDERS = ("dags", "include", "plugins")
_NOT_DEPLOYED = (*RESERVED, "tests", "group_vars", "host_vars", "inventory", "inventories", "webserver_config.py")
# A folder with one of these is a virtual environment, or has an inventory and so passwords.
_FOREIGN = ("pyvenv.cfg", "ansible.cfg", "group_vars", "host_vars", "inventories", "hosts.yml", "hosts.ini")
_SETTINGS = re.compile(r"\.env(rc|\..*)?")
_DAG_AT_TOP_LEVEL = re.compile(r"^(@dag\b|(with |\w+ *= *)[\w.]*(DAG|Dag)\()", re.MULTILINE)

Rules = list[tuple[re.Pattern[str], bool]]  # each pattern, and whether it excludes


def is_project(folder: Path, layout: str) -> tuple[bool, list[str]]:
    """Returns warnings too. ``auto`` never takes a folder for a project if that could lose one of its DAGs."""
    has_dags = (folder / "dags").is_dir()
    if layout == "project" and not has_dags:
        raise TaskError("airflow_dags.layout is project, and there is no folder dags. Name the folder above it.")
    if layout != "auto" or not (has_dags and any((folder / name).exists() for name in _MARKS)):
        return layout == "project", []
    if stray := next(_sign_of_dag_folder(folder), None):
        return False, [
            f"airflow_dags looks like a project, but {stray} beside dags suggests that the whole folder holds DAGs. "
            "It is deployed as such, without its plugins and packages. Set airflow_dags.layout to project or dags."
        ]
    return True, []


def _sign_of_dag_folder(folder: Path) -> Iterator[str]:
    if (folder / ".airflowignore").exists():
        yield ".airflowignore"
    for top in sorted(folder.iterdir()):
        if top.name.startswith(".") or top.name in ("dags", "tests", "logs") or (top / "pyvenv.cfg").exists():
            continue
        for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
            if path.name in ("airflow_local_settings.py", "conftest.py") or not dag_files.may_define_dag(path):
                continue
            # Nearly all of a project's helpers pass Airflow's test.
            if top.name not in OWN_FOLDERS or _DAG_AT_TOP_LEVEL.search(read(path)):
                yield str(path.relative_to(folder))


def files(folder: Path, follow_links: bool) -> dict[str, Path]:
    """What is deployed, by its path in the release: the folders, and the Python files beside them."""
    rules = ignore_rules(folder)
    tops = [path for path in sorted(folder.iterdir()) if _is_deployed(path)]
    return dict(found for top in tops for found in _walk(top, top.name, rules, follow_links))


def _is_deployed(top: Path) -> bool:
    if top.name.startswith(".") or top.name in _NOT_DEPLOYED:
        return False
    if not top.is_dir():
        return top.suffix == ".py"
    return top.name in OWN_FOLDERS or not any(os.path.lexists(top / name) for name in _FOREIGN)


def _walk(path: Path, name: str, rules: Rules, follow_links: bool) -> Iterator[tuple[str, Path]]:
    if dag_files.is_litter(path) or _SETTINGS.fullmatch(path.name):
        return
    ignored = next((excludes for pattern, excludes in reversed(rules) if pattern.fullmatch(name)), False)
    if not path.is_dir() or (path.is_symlink() and not follow_links):
        if not ignored:
            yield name, path
    elif not ignored or not all(excludes for _, excludes in rules):  # an exception may name something inside
        for child in sorted(path.iterdir()):
            yield from _walk(child, f"{name}/{child.name}", rules, follow_links)


def ignore_rules(folder: Path) -> Rules:
    """Those of .dockerignore, which keeps files out of Astronomer's image."""
    wildcards = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]", "[": "[", "]": "]", "-": "-", "^": "^"}
    rules = []
    for line in map(str.strip, _text(folder / ".dockerignore").splitlines()):
        pattern = posixpath.normpath(line.removeprefix("!").strip()).lstrip("/")
        # Projects that deploy their DAGs apart from the image ignore dags.
        if not line or line.startswith("#") or line.strip("/*") == "dags":
            continue
        expression = "".join(wildcards.get(part) or re.escape(part) for part in re.findall(r"\*\*/?|.", pattern))
        try:
            rules.append((re.compile(f"{expression}(/.*)?", re.DOTALL), not line.startswith("!")))
        except re.error:
            raise TaskError(f".dockerignore has {line!r}, which is no pattern.") from None
    return rules


def system_packages(folder: Path) -> list[str]:
    lines = _text(folder / SYSTEM_PACKAGES).splitlines()
    names = [(number, name) for number, line in enumerate(lines, 1) for name in line.partition("#")[0].split()]
    for number, name in names:
        # To apt, a hyphen at the end means: remove it.
        if not re.fullmatch(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]", name):
            raise TaskError(f"Line {number} of {SYSTEM_PACKAGES} has {name!r}. Write a package's name, and no version.")
    return [name for _, name in names]


def packages_digest(requirements: str | None, system: list[str]) -> str:
    """It changes with what has to be installed, and not with comments. It is empty if there is nothing."""
    lines = [*system, *(_requirement_lines(Path(requirements), set()) if requirements else ())]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest() if lines else ""


def _requirement_lines(path: Path, seen: set[Path]) -> Iterator[str]:
    seen.add(path.resolve())
    for _, line in logical_lines(read(path).removeprefix("\ufeff")):
        yield line
        if nested := re.fullmatch(r"(?:-[rc]|--requirement|--constraint)[\s=]*[\"']?(.+?)[\"']?", line):
            other = path.parent / nested[1]
            yield from () if other.resolve() in seen else _requirement_lines(other, seen)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except UnicodeError:
        raise TaskError(f"{path.name} is not in UTF-8. PowerShell writes UTF-16: save it anew.") from None
