"""Makes a bundle on a machine that has internet."""

from __future__ import annotations

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from ..host.files import write
from ..host.platform import DOCKER_ARCHITECTURES
from ..host.task import TaskError, locked, run
from . import bundle_layout as layout
from .bundle_wheels import Wheels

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
    if changed and not check_mode:
        (folder / layout.WHEELS).mkdir(parents=True, exist_ok=True)
        with locked(folder):
            platform = f"linux/{DOCKER_ARCHITECTURES[architecture]}"
            archive = _save(folder, images, platform) if new_images else old["archive"]
            wanted = {key: environment for key, environment in environments.items() if key not in kept}
            files = kept | _download(folder / layout.WHEELS, wanted, systems, architecture, network)
            made_for = {"systems": systems, "architecture": architecture, "images": images}
            manifest = made_for | {"environments": files, "archive": archive}
            write(folder / layout.MANIFEST, json.dumps(manifest, indent=1, sort_keys=True), 0o644)
            for name in _listed(old) - _listed(manifest):
                (folder / name).unlink(missing_ok=True)
    return {"changed": changed, "diff": {"prepared": f"download into {folder}"} if changed else {}}


def _listed(manifest: dict[str, Any]) -> set[str]:
    wheels = (name for files in manifest.get("environments", {}).values() for name in files)
    return {*manifest.get("archive", ()), *(f"{layout.WHEELS}/{name}" for name in wheels)}


def _download(
    folder: Path, environments: dict[str, Any], systems: list[str], architecture: str, network: dict[str, str]
) -> dict[str, dict[str, int]]:
    if not environments:
        return {}
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        wheels = Wheels(folder, architecture, network, Path(scratch))
        for key, wanted in environments.items():
            names = {wheels.of_uv()}.union(*(wheels.of_environment(**wanted, system=system) for system in systems))
            found[key] = {name: (folder / name).stat().st_size for name in names}
    return found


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
