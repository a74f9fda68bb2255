"""Gets images onto the engine, from a registry or from an archive."""

from __future__ import annotations

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from . import files, paths, platform
from .task import TaskError, run

_LOADED = paths.STATE / "image-archive"
_PULL_ADVICE = "Check the name, stack_proxy and stack_ca_cert, or put the image in marquez_image_archive."


def provide(
    images: dict[str, str],
    archive: str | None,
    archive_id: str | None,
    postgres_data: str | None,
    check_mode: bool,
    pull_advice: str | None = None,
) -> dict[str, Any]:
    """With ``archive_id`` but no ``archive``, this says whether the archive is needed."""
    found = _inspect(images)
    missing = not all(found.values())
    # An archive can bring a new image under an old name.
    load = bool(archive_id and (missing or files.read(_LOADED) != archive_id))
    if load and not check_mode:
        if archive is None:
            return {"changed": False, "needs_archive": True}
        run(["docker", "load", "--quiet", "--input", archive], "Cannot load the image archive:")
        files.write(_LOADED, archive_id or "", 0o644)
        found = _inspect(images)
    if not (check_mode or all(found.values())):
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda name: _pull(name, pull_advice), [images[part] for part in images if not found[part]]))
        found = _inspect(images)
    for part, image in found.items():
        _check_architecture(images[part], image)
    if postgres_data and found.get("db"):
        _check_major(images["db"], found["db"], Path(postgres_data))
    return {"changed": missing or load, "ids": {part: image.get("Id", "") for part, image in found.items()}}


def _inspect(images: dict[str, str]) -> dict[str, dict[str, Any]]:
    """What the engine knows of each image, which is nothing if it lacks it."""
    done = run(["docker", "image", "inspect", *images.values()])
    if not done.returncode:
        return dict(zip(images, json.loads(done.stdout), strict=True))
    # The answer does not show which one is missing.
    return {part: _inspect({part: name})[part] if len(images) > 1 else {} for part, name in images.items()}


def _pull(name: str, advice: str | None) -> None:
    run(["docker", "pull", "--quiet", name], f"Cannot pull {name}. {advice or _PULL_ADVICE}")


def _check_architecture(name: str, image: dict[str, Any]) -> None:
    built_for, needed = image.get("Architecture"), platform.DOCKER_ARCHITECTURES.get(os.uname().machine)
    if built_for and needed and built_for != needed:
        raise TaskError(
            f"The image {name} was built for {built_for}, and this host is {needed}, so it cannot run here. "
            f"Name an image for linux/{needed}, or put one in marquez_image_archive."
        )


def _check_major(name: str, image: dict[str, Any], data: Path) -> None:
    environment = dict(entry.partition("=")[::2] for entry in image["Config"].get("Env") or ())
    stored = files.read(data / "PG_VERSION").strip()
    if stored and environment.get("PG_MAJOR", stored) != stored:
        raise TaskError(
            f"marquez_db_image is {name}, which is PostgreSQL {environment['PG_MAJOR']} and cannot open the data of "
            f"PostgreSQL {stored} in {data}. Keep version {stored}, or: run backup.yml with the old image, stop "
            f"marquez-db.service, move {data} away, and run restore.yml with the new image."
        )
