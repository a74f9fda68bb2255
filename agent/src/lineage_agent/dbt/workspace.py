"""Gives dbt a place to write when its project is read-only, as the deployed code is."""

import hashlib
import os
import shutil
import stat
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from lineage_agent.dbt import arguments
from lineage_agent.tracing import dbt_report

_PACKAGE_LISTS = ("packages.yml", "dependencies.yml")
_PACKAGES, _LOCK = "dbt_packages", "package-lock.yml"
# What a killed task left behind, or the packages of code that no longer runs.
_UNUSED_SECONDS = 7 * 24 * 3600


def of_task() -> Path | None:
    """The folder of the task that started this process. None under another user, whose files it could not read."""
    named = os.environ.get(dbt_report.FOLDER_VARIABLE)
    with suppress(OSError):
        if named and Path(named).parent.name == dbt_report.scratch().name:
            _claim(Path(named).parent)
            Path(named).mkdir(exist_ok=True)
            return Path(named)
    return None


def writable(words: list[str], folder: Path | None, stack: ExitStack) -> list[str]:
    """Sets dbt's variables for its artifacts and logs, and returns the words to run. The user's own choices win."""
    rest, named = arguments.take(words, "--project-dir")
    project = _project(named)
    if project is None or os.access(project, os.W_OK):
        return words
    key = hashlib.sha256(os.fsencode(project)).hexdigest()[:16]
    own = folder / key if folder else Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dbt-")))
    for variable, name in (("TARGET_PATH", "target"), ("LOG_PATH", "logs")):
        if not _setting(variable):
            os.environ[f"DBT_{variable}"] = str(own / name)
    if (project / _PACKAGES).exists() and "deps" not in words and not (dbt_report.scratch() / key).exists():
        return words
    if not any((project / name).exists() for name in _PACKAGE_LISTS):
        return words
    _claim(dbt_report.scratch())
    os.environ["DBT_PROJECT_DIR"] = os.environ["DBT_ENGINE_PROJECT_DIR"] = str(_mirror(project, key))
    return rest


def is_read_only(words: list[str]) -> bool:
    project = _project(arguments.take(words, "--project-dir")[1])
    return project is not None and not os.access(project, os.W_OK)


def _setting(name: str) -> str | None:
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


def _project(named: str | None) -> Path | None:
    named = named or _setting("PROJECT_DIR")
    places = [Path(named)] if named else [Path.cwd(), *Path.cwd().parents]
    return next((place.resolve() for place in places if os.path.isfile(place / "dbt_project.yml")), None)


def _mirror(project: Path, key: str) -> Path:
    """A folder of links to the project, since nothing moves what `dbt deps` writes. It outlasts the task."""
    root = dbt_report.scratch() / key
    mirror = root / project.name
    mirror.mkdir(parents=True, exist_ok=True)
    os.utime(root)
    # With its neighbours, for a package such as `local: ../shared`.
    for source, target in ((project.parent, root), (project, mirror)):
        for entry in source.iterdir():
            link = target / entry.name
            if os.path.lexists(link) or entry == project / _PACKAGES:
                continue
            with suppress(FileExistsError):  # another task was faster
                if entry == project / _LOCK:
                    shutil.copyfile(entry, link)
                else:
                    link.symlink_to(entry)
    return mirror


def _claim(scratch: Path) -> None:
    scratch.mkdir(mode=0o700, exist_ok=True)
    status = scratch.lstat()
    if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode):
        raise PermissionError(f"{scratch} is no folder of this user's. Remove it, or set TMPDIR.")
    for entry in scratch.iterdir():
        with suppress(OSError):
            if time.time() - entry.lstat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(entry)
