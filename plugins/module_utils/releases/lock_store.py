"""Resolves each recipe once. One host keeps the results, for all hosts and for later plays."""

from __future__ import annotations

import os
import platform
import tempfile
import textwrap
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..host import files, packages, paths
from ..host.masking import mask_text
from ..host.task import TaskError, locked
from . import lock_text, python_release, resolver, uv
from .recipe import Recipe, key, ready_lock

_FEW = 5


def provide(
    recipes: dict[str, Recipe],
    python: str,
    other_pythons: list[str],
    machine: str | None,
    keep: bool,
    system_packages: list[str],
    network: dict[str, str],
    check_mode: bool,
) -> dict[str, Any]:
    """With ``other_pythons``, each lock also serves those of them for which the recipe has a solution."""
    with ExitStack() as stack:
        store = _Store(stack, machine or platform.machine(), system_packages, network, keep and not check_mode)
        locks = {}
        for name, recipe in recipes.items():
            try:
                locks[name] = store.merged(recipe, python, other_pythons)
            except (TaskError, OSError) as error:
                if not check_mode or isinstance(error, resolver.ConflictError):
                    raise
                # It may take a CA or a system package that the play has yet to install.
                locks[name], store.changed = recipe["base"], True
                store.report.append(f"Check mode cannot resolve {name}'s packages. {mask_text(str(error))}")
    return {"changed": store.changed, "locks": locks, "report": store.report, "warnings": store.warnings}


def report(recipe: Recipe, before: str, lock: str) -> list[str]:
    """What differs from ``before``: every pin that moved, and of many new packages those that were asked for."""
    moved, added, gone = lock_text.moves(before, lock)
    versions, asked = lock_text.versions(lock), {line["name"] for line in recipe["asked"]["requirements"]}
    named = [f"{name} {versions[name]}" for name in added if name in asked or len(added) <= _FEW]
    others = [f"{len(added) - len(named)} dependencies"] if len(added) > len(named) else []
    # A shipped lock also lists what only other systems need.
    parts = {"added": named + others, "moved": moved, "removed": gone if lock_text.header(before) else []}
    lines = [f"Resolved {recipe['name']}'s {len(versions)} packages for Python {lock_text.header(lock)['python']}."]
    for verb, items in parts.items():
        if items:
            text = ", ".join(item.replace(" ", "\0") for item in items)
            wrapped = textwrap.wrap(f"  {verb}: {text}", 116, subsequent_indent="    ", break_on_hyphens=False)
            lines += [line.replace("\0", " ") for line in wrapped]
    return lines


class _Store:
    def __init__(
        self, stack: ExitStack, machine: str, system_packages: list[str], network: dict[str, str], keep: bool
    ) -> None:
        self._stack, self._system_packages, self._network = stack, system_packages, network
        self._machine, self._keep = machine, keep
        self._tool: resolver.Tool | None = None
        self.changed = False
        self.report: list[str] = []
        self.warnings: list[str] = []
        if keep:
            paths.LOCKS.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(locked(paths.LOCKS))

    def merged(self, recipe: Recipe, python: str, other_pythons: list[str]) -> str:
        found = {python: self._lock(recipe, python)}
        for other in other_pythons:
            try:
                found[other] = self._lock(recipe, other, like=found[python])
            except resolver.ConflictError as conflict:
                self.warnings.append(f"The lock leaves out Python {other}. {conflict}")
        return lock_text.merge(dict(sorted(found.items())))

    def _lock(self, recipe: Recipe, python: str, like: str = "") -> str:
        """``like`` is the lock for another Python, whose versions this one is to share."""
        path = paths.LOCKS / f"{recipe['name']}-{key(recipe)}-{python}.txt"
        if found := ready_lock(recipe, python) or (os.access(path, os.R_OK) and files.read(path)):
            return found
        # A host that takes this part over from another has the lock in its release.
        installed = [files.read(file) for file in _newest_first(paths.AIRFLOW, f"*/*/{python_release.LOCK}")]
        same = [lock for lock in installed if lock_text.header(lock).get("recipe") == key(recipe)]
        lock = next((lock for lock in same if lock_text.header(lock)["python"] == python), None)
        if lock is None:
            stored = [files.read(file) for file in _newest_first(paths.LOCKS, f"{recipe['name']}-*.txt")]
            same += [lock for lock in stored if lock_text.header(lock).get("recipe") == key(recipe)]
            # A lock file of the user's is nearer to what is wanted than whatever was resolved before it.
            earlier = [] if lock_text.header(recipe["base"]) else stored
            previous = next(filter(None, [like, *same, *earlier]), "")
            lock, warnings = resolver.resolve(recipe, python, self._machine, self._uv(), previous)
            self.changed = True
            self.report += report(recipe, previous or recipe["base"], lock)
            self.warnings += [warning for warning in warnings if warning not in self.warnings]
        if self._keep:
            files.write(path, lock, 0o600)
        return lock

    def _uv(self) -> resolver.Tool:
        if self._tool is None:
            scratch = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
            if not self._keep:
                program, env = uv.install(scratch, self._network), uv.environment(self._network, scratch / "cache")
            else:
                # To learn what a package without a wheel requires, uv starts to build it.
                packages.install(self._system_packages, [], self._network, check_mode=False)
                program, env = python_release.installer(self._network)
            self._tool = resolver.Tool(program, env, scratch)
        return self._tool


def _newest_first(folder: Path, pattern: str) -> list[Path]:
    return sorted(folder.glob(pattern), key=lambda path: path.stat().st_mtime, reverse=True)
