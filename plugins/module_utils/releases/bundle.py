"""Makes a bundle on a machine that has internet."""

from __future__ import annotations

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from ..host.files import write
from ..host.platform import DOCKER_ARCHITECTURES, SYSTEMS
from ..host.task import TaskError, locked, run
from . import bundle_layout as layout
from . import lock_store, lock_text
from .bundle_wheels import Wheels
from .recipe import ready_lock
from .resolver import ConflictError

_IMAGE_ADVICE = "This machine needs a Docker engine that it may use, unless marquez_image_archive is set."


def make(
    path: str,
    environments: dict[str, dict[str, Any]],
    images: list[str],
    systems: list[str],
    architecture: str,
    network: dict[str, str],
    check_mode: bool,
) -> dict[str, Any]:
    folder = Path(path)
    old = layout.read(folder)
    alike = old.get("architecture") == architecture
    kept = {
        key: files
        for key, files in old.get("environments", {}).items()
        if key in environments and alike and old["systems"] == systems
        if not layout.damaged(folder / layout.WHEELS, files)
    }
    new_images = not alike or old["images"] != images or bool(layout.damaged(folder, old["archive"]))
    changed = new_images or kept.keys() != environments.keys() or kept != old["environments"]
    download = _Download(folder / layout.WHEELS, systems, old.get("locks", {}) if alike else {})
    if changed and not check_mode:
        (folder / layout.WHEELS).mkdir(parents=True, exist_ok=True)
        with locked(folder):
            platform = f"linux/{DOCKER_ARCHITECTURES[architecture]}"
            archive = _save(folder, images, platform) if new_images else old["archive"]
            wanted = {key: environment for key, environment in environments.items() if key not in kept}
            files = kept | download.all(wanted, architecture, network)
            locks = {key: found for key, found in download.locks.items() if key in environments}
            made_for = {"systems": systems, "architecture": architecture, "images": images}
            manifest = made_for | {"environments": files, "archive": archive, "locks": locks}
            write(folder / layout.MANIFEST, json.dumps(manifest, indent=1, sort_keys=True), 0o644)
            for name in _listed(old) - _listed(manifest):
                (folder / name).unlink(missing_ok=True)
    diff = {"prepared": f"download into {folder}"} if changed else {}
    return {"changed": changed, "diff": diff, "report": download.report, "warnings": download.warnings}


def _listed(manifest: dict[str, Any]) -> set[str]:
    wheels = (name for files in manifest.get("environments", {}).values() for name in files)
    return {*manifest.get("archive", ()), *(f"{layout.WHEELS}/{name}" for name in wheels)}


class _Download:
    """The wheels of the environments, and the locks of those that are recipes, by the version of Python."""

    def __init__(self, folder: Path, systems: list[str], locks: dict[str, dict[str, str]]) -> None:
        self._folder, self._systems = folder, systems
        self.locks = {key: dict(by_python) for key, by_python in locks.items()}
        self.report: list[str] = []
        self.warnings: list[str] = []

    def all(
        self, environments: dict[str, Any], architecture: str, network: dict[str, str]
    ) -> dict[str, dict[str, int]]:
        if not environments:
            return {}
        found = {}
        with tempfile.TemporaryDirectory() as scratch:
            wheels = Wheels(self._folder, architecture, network, Path(scratch))
            for key, wanted in environments.items():
                names = {wheels.of_uv()}.union(*(self._one(wheels, key, wanted, system) for system in self._systems))
                found[key] = {name: (self._folder / name).stat().st_size for name in names}
        return found

    def _one(self, wheels: Wheels, key: str, wanted: dict[str, Any], system: str) -> set[str]:
        if "recipe" not in wanted:
            return wheels.of_requirements(wanted["requirements"], [], system)
        recipe, python, locks = wanted["recipe"], SYSTEMS[system].python, self.locks.setdefault(key, {})
        if python not in locks:
            try:
                lock = ready_lock(recipe, python)
                if lock is None:
                    previous = next(iter(locks.values()), "") or self._former(recipe["name"])
                    lock, warnings = wheels.resolve(recipe, system, previous)
                    self.report += lock_store.report(recipe, previous or recipe["base"], lock)
                    self.warnings += warnings
            except ConflictError as conflict:
                raise TaskError(f"{conflict}\nIf no host runs {system}, remove it from bundle_systems.") from None
            locks[python] = lock
        return wheels.of_requirements(locks[python], recipe["asked"]["logins"], system)

    def _former(self, name: str) -> str:
        locks = (lock for by_python in self.locks.values() for lock in by_python.values())
        return next((lock for lock in locks if lock_text.header(lock)["environment"] == name), "")


def _save(folder: Path, images: list[str], platform: str) -> dict[str, int]:
    if not images:
        return {}
    # An engine with containerd's store holds several platforms under one name, and would take this machine's.
    api = _api_version()
    chosen = ["--platform", platform]
    form = ["--format", "{{.Os}}/{{.Architecture}}"]
    inspect = ["docker", "image", "inspect", *(chosen if api >= (1, 49) else []), *form]
    for image in images:
        # An image that was built or loaded here may be in no registry.
        if run([*inspect, image]).stdout.strip() == platform:
            continue
        run(["docker", "pull", "--quiet", *chosen, image], f"Cannot pull {image} for {platform}. {_IMAGE_ADVICE}")
        # Asked for a platform that an image lacks, some engines pull the one that it has.
        if (pulled := run([*inspect, image]).stdout.strip()) != platform:
            raise TaskError(
                f"The hosts need {image} for {platform}, and Docker has it for {pulled or 'another platform'}. "
                "Name an image that was built for them, or correct bundle_architecture."
            )
    archive = folder / layout.IMAGES
    run(
        ["docker", "save", *(chosen if api >= (1, 48) else []), "--output", archive, *images], "Cannot save the images:"
    )
    archive.chmod(0o644)
    return {archive.name: archive.stat().st_size}


def _api_version() -> tuple[int, ...]:
    """The one on which the client and the engine agree."""
    shown = run(["docker", "version", "--format", "{{.Client.APIVersion}}"]).stdout
    return tuple(int(number) for number in re.findall(r"\d+", shown)[:2])
