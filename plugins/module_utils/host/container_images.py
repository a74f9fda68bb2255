"""Gets images onto the engine, from a registry or from an archive."""

from __future__ import annotations

import json
import platform
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from . import files
from .task import STATE, TaskError, run

ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
_LOADED = STATE / "image-archive"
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
    missing = [name for name in images.values() if not _inspect(name)]
    # An archive can bring a new image under an old name.
    load = bool(archive_id and (missing or not _LOADED.exists() or _LOADED.read_text() != archive_id))
    if load and not check_mode:
        if archive is None:
            return {"changed": False, "needs_archive": True}
        run(["docker", "load", "--quiet", "--input", archive], "Cannot load the image archive:")
        files.write(_LOADED, archive_id or "", 0o644)
    if not check_mode:
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda name: _pull(name, pull_advice), [name for name in missing if not _inspect(name)]))
    found = {part: _inspect(name) for part, name in images.items()}
    for part, image in found.items():
        _check_architecture(images[part], image)
    if postgres_data and found.get("db"):
        _check_major(images["db"], found["db"], Path(postgres_data))
    return {"changed": bool(missing) or load, "ids": {part: image.get("Id", "") for part, image in found.items()}}


def _inspect(name: str) -> dict[str, Any]:
    done = run(["docker", "image", "inspect", name])
    return {} if done.returncode else dict(json.loads(done.stdout)[0])


def _pull(name: str, advice: str | None) -> None:
    run(["docker", "pull", "--quiet", name], f"Cannot pull {name}. {advice or _PULL_ADVICE}")


def _check_architecture(name: str, image: dict[str, Any]) -> None:
    built_for, needed = image.get("Architecture"), ARCHITECTURES.get(platform.machine())
    if built_for and needed and built_for != needed:
        raise TaskError(
            f"The image {name} was built for {built_for}, and this host is {needed}, so it cannot run here. "
            f"Name an image for linux/{needed}, or put one in marquez_image_archive."
        )


def _check_major(name: str, image: dict[str, Any], data: Path) -> None:
    environment = dict(entry.partition("=")[::2] for entry in image["Config"].get("Env") or ())
    stored = (data / "PG_VERSION").read_text().strip() if (data / "PG_VERSION").exists() else None
    if stored and environment.get("PG_MAJOR", stored) != stored:
        raise TaskError(
            f"marquez_db_image is {name}, which is PostgreSQL {environment['PG_MAJOR']} and cannot open the data of "
            f"PostgreSQL {stored} in {data}. Keep version {stored}, or: run backup.yml with the old image, stop "
            f"marquez-db.service, move {data} away, and run restore.yml with the new image."
        )
