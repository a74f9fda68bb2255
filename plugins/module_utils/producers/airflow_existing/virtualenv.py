"""Adds the provider to the owner's virtualenv, and takes it out again.

An installer that is killed leaves files that no metadata lists. So uv installs into a scratch folder, and the files
are copied from there once the record names every one of them.
"""

from __future__ import annotations

import filecmp
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

from ...host import files
from ...host.task import TaskError, run
from ...releases import python_release
from ...releases.lock_text import normal_name
from . import owners
from .record import Record

PROVIDER = "apache-airflow-providers-openlineage"
# The first whose DAG events carry the facets by which a run is read back.
OLDEST_PROVIDER = "1.11.0"
_SCRATCH = Path("/var/tmp/lineage-stack-provider-")
_DESCRIBE = (
    "import json, platform, sys, sysconfig; "
    "print(json.dumps([platform.python_version(), sysconfig.get_path('purelib'), sys.path]))"
)


def release(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


def _distributions(folders: list[str]) -> dict[str, metadata.Distribution]:
    installed = metadata.distributions(path=folders[::-1])
    return {normal_name(name): found for found in installed for name in found.metadata.get_all("Name") or []}


class Virtualenv:
    def __init__(self, path: Path) -> None:
        self.path, self.python = path, path / "bin/python"
        if not self.python.exists():
            raise TaskError(f"{self.python} does not exist. Set airflow_existing_virtualenv to Airflow's virtualenv.")
        if not ((path / "pyvenv.cfg").exists() or (path / "conda-meta").exists()):
            raise TaskError(f"{path} is no virtualenv, and the system's own Python is never changed.")
        self._owner = owners.identity(next(path.glob("lib/python*/site-packages"), path))
        done = run([self.python, "-I", "-B", "-c", _DESCRIBE], f"{self.python} does not run:", cwd="/", **self._owner)
        self.python_version, site, self._folders = json.loads(done.stdout.splitlines()[-1])
        self.site = Path(site)
        self._versions: dict[str, str] | None = None

    def versions(self) -> dict[str, str]:
        if self._versions is None:
            self._versions = {name: found.version for name, found in _distributions(self._folders).items()}
        return self._versions

    def airflow_version(self) -> str:
        return self.versions().get("apache-airflow") or self.versions().get("apache-airflow-core", "")

    def lacks_provider(self, record: Record) -> bool:
        return PROVIDER not in self.versions() or not all(package["complete"] for package in record.packages.values())

    def add_provider(self, record: Record, network: dict[str, str]) -> list[str]:
        """Returns the requirements that were installed."""
        _drop(
            record, [name for name, p in record.packages.items() if not (p["complete"] and os.path.exists(p["info"]))]
        )
        self._versions = None
        uv, env = python_release.installer(network)
        with (
            self._without_lock_file(record),
            tempfile.TemporaryDirectory(prefix=_SCRATCH.name, dir=_SCRATCH.parent) as scratch,
        ):
            Path(scratch, "pins.txt").write_text("".join(f"{n}=={v}\n" for n, v in self.versions().items()))
            os.chown(scratch, self._owner.get("user", -1), self._owner.get("group", -1))

            def install(failure: str, *arguments: str) -> str:
                command: list[str | Path] = [uv, "pip", "install", "--python", self.python, "--color=never", *arguments]
                private = {"HOME": scratch, "UV_CACHE_DIR": f"{scratch}/cache", "PYTHONDONTWRITEBYTECODE": "1"}
                return run(command, failure, env=env | private, cwd=scratch, **self._owner).stderr

            failure = (
                f"No {PROVIDER} fits the packages in {self.path}, or the index does not answer. Airflow is unchanged. "
                "Upgrade the package named below, or check stack_package_index, stack_proxy and stack_ca_cert."
            )
            plan = install(failure, "--dry-run", "--constraint=pins.txt", f"{PROVIDER}>={OLDEST_PROVIDER}")
            new = [f"{n}=={v}" for n, v in re.findall(r"(?m)^ \+ (\S+)==(\S+)", plan) if n not in self.versions()]
            if new:
                install("Cannot download the provider. Airflow is unchanged.", "--no-deps", "--prefix=new", *new)
                self.adopt(Path(scratch, "new"), record)
        return new

    @contextmanager
    def _without_lock_file(self, record: Record) -> Iterator[None]:
        """uv leaves one in the virtualenv, even after a dry run."""
        lock = str(self.path / ".lock")
        if not os.path.exists(lock) and lock not in record.files:
            record.files.append(lock)
            record.save()
        try:
            yield
        finally:
            if lock in record.files:
                owners.delete([lock])
                record.files.remove(lock)
                record.save()

    def adopt(self, prefix: Path, record: Record) -> None:
        """Copies the packages that are installed under another prefix."""
        site = prefix / self.site.resolve().relative_to(self.path.resolve())
        sources: dict[Path, Path] = {}
        added = {}
        for name, found in _distributions([str(site)]).items():
            staged = [Path(os.path.normpath(site / file)) for file in found.files or []]
            targets = {self.path / file.relative_to(prefix): file for file in staged}
            for target in [target for target in targets if os.path.lexists(target)]:
                if not filecmp.cmp(target, targets.pop(target), shallow=False):
                    raise TaskError(f"{name} would overwrite {target}, so nothing was installed. Move that file away.")
            info = next(path.parent for path in targets if path.match("*.dist-info/METADATA"))
            added[name] = {
                "version": found.version,
                "info": str(info),
                "files": list(map(str, targets)),
                "complete": False,
            }
            sources |= targets
        record.found = {name: version for name, version in self.versions().items() if name not in record.packages}
        record.packages |= added
        record.note_folders(list(sources))
        record.save()
        # Airflow finds a provider by its metadata, so a task that starts now must not see that before the code.
        with owners.owner_of(self.site):
            for target in sorted(
                sources, key=lambda path: (".dist-info" in str(path), path.name == "entry_points.txt")
            ):
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(sources[target], target)
        # The services may not be able to write bytecode, and every task would compile these files again.
        modules = "\n".join(str(path) for path in sources if path.suffix == ".py")
        run([self.python, "-I", "-B", "-m", "compileall", "-qq", "-i", "-"], stdin=modules, cwd="/", **self._owner)
        files.sync(self.site)
        for package in added.values():
            package["complete"] = True
        record.save()
        self._versions = None


def still_needed(record: Record) -> list[str]:
    """The added packages that the owner has since upgraded, or installed something on top of."""
    present = _distributions(sorted({os.path.dirname(package["info"]) for package in record.packages.values()}))
    known = record.found | {name: package["version"] for name, package in record.packages.items()}
    waiting = [name for name, found in present.items() if known.get(name) != found.version]
    needed = set(waiting)
    while waiting:
        for requirement in present[waiting.pop()].requires or []:
            name = normal_name(re.split(r"[^\w.-]", requirement)[0])
            if name in record.packages and name in present and name not in needed and "extra ==" not in requirement:
                needed.add(name)
                waiting.append(name)
    return sorted(needed & set(record.packages))


def remove_packages(record: Record, keep: list[str]) -> None:
    record.found |= {name: record.packages.pop(name)["version"] for name in keep}
    _drop(record, list(record.packages))
    record.found = {}
    record.save()


def _drop(record: Record, names: list[str]) -> None:
    for left_by_a_killed_play in _SCRATCH.parent.glob(f"{_SCRATCH.name}*"):
        shutil.rmtree(left_by_a_killed_play, ignore_errors=True)
    for name in names:
        record.packages[name]["complete"] = False
    record.save()
    paths = [path for name in names for path in record.packages[name]["files"]]
    owners.delete(sorted(paths, key=lambda path: (not path.endswith("/entry_points.txt"), ".dist-info/" not in path)))
    record.folders = owners.prune(record.folders)
    for name in names:
        del record.packages[name]
    record.save()
