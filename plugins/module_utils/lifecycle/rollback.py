"""A host's files from before an upgrade, and the return to them."""

from __future__ import annotations

import json
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..host import files
from ..host.task import TaskError, run

_STATE = "var/lib/lineage-stack"
_STAMPS = f"{_STATE}/started"
_UNFINISHED = "upgrading"
_KEPT_IMAGE = "lineage-stack/marquez:before-upgrade"


@dataclass(frozen=True)
class Component:
    saved: tuple[str, ...]  # patterns of paths
    live: tuple[str, ...]  # among those, what has to match today's servers and so does not go back
    needed: str  # without this, there was nothing to start
    stamp: str  # the module services writes this anew when a play has started the component


COMPONENTS = {
    "airflow": Component(
        saved=(
            "etc/airflow",
            "etc/sudoers.d/airflow",
            "etc/systemd/system/airflow-*.service",
            "etc/systemd/system/airflow.target",
            "opt/airflow/current",
            "opt/airflow/code/current",
            "usr/local/bin/airflow",
            f"{_STAMPS}/airflow-*",
        ),
        live=("etc/airflow/secrets/*", "etc/airflow/trust.pem"),
        needed="opt/airflow/current",
        stamp="airflow.target",
    ),
    "marquez": Component(
        saved=(
            "etc/marquez/marquez.yml",
            "etc/systemd/system/marquez.service",
            "etc/systemd/system/marquez-web.service",
            f"{_STATE}/marquez-image.json",
            f"{_STAMPS}/marquez.service",
        ),
        live=(),
        needed="etc/systemd/system/marquez.service",
        stamp="marquez.service",
    ),
}


class WayBack:
    def __init__(self, component: str, root: Path = Path("/")) -> None:
        self.name, self.component, self.root = component, COMPONENTS[component], root
        self.folder = root / _STATE / "rollback" / f"{component}-host"
        self.stamp = root / _STAMPS / self.component.stamp

    @property
    def attempt(self) -> str | None:
        path = self.folder / "attempt"
        return path.read_text() if path.exists() else None

    def survey(self) -> dict[str, Any]:
        first, _, second = (self.stamp.read_text() if self.stamp.exists() else "").partition(" ")
        return {
            "attempt": self.attempt,
            "unfinished": second if first == _UNFINISHED else None,
            "next": time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()),
            "startable": (self.folder / "files" / self.component.needed).exists(),
        }

    def save(self, attempt: str) -> None:
        partial = self.folder.with_name(f".{self.folder.name}")
        shutil.rmtree(partial, ignore_errors=True)
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial.mkdir(mode=0o700)
        for name in self._names(self.root):
            _copy(self.root / name, partial / "files" / name)
        if image := self._image(partial):  # the name alone may soon mean the new image, and a prune would take the old
            run(["docker", "tag", image["id"], _KEPT_IMAGE])
        (partial / "attempt").write_text(attempt)
        run(["sync", "--file-system", partial])
        shutil.rmtree(self.folder, ignore_errors=True)
        # The upgrade is unfinished for as long as this lasts, which is until a play has started the services again.
        self.stamp.parent.mkdir(mode=0o700, exist_ok=True)
        files.write(self.stamp, f"{_UNFINISHED} {attempt}", 0o600)
        partial.rename(self.folder)

    def put_back(self) -> None:
        saved = self.folder / "files"
        if image := self._image(self.folder):
            command = (
                ["image", "inspect", image["name"]] if "@" in image["name"] else ["tag", image["id"], image["name"]]
            )
            run(["docker", *command], f"The image {image['name']} is gone from this host. Pull or load it again.")
        for pattern in self.component.live:
            for path in self.root.glob(pattern):
                if (saved / path.relative_to(self.root)).exists():
                    _copy(path, saved / path.relative_to(self.root))
        names = self._names(saved)
        for name in self._names(self.root) - names:
            _remove(self.root / name)
        for name in names:
            _copy(saved / name, self.root / name)

    def _names(self, top: Path) -> set[str]:
        # glob leaves out a link to nothing if the pattern has no wildcard.
        found = {name for name in self.component.saved if os.path.lexists(top / name)}
        return found | {str(path.relative_to(top)) for pattern in self.component.saved for path in top.glob(pattern)}

    def _image(self, folder: Path) -> dict[str, str] | None:
        record = folder / "files" / _STATE / "marquez-image.json"
        return json.loads(record.read_text()) if record.exists() else None


def _remove(path: Path) -> None:
    files.reconcile([{"path": str(path), "state": "absent"}], check_mode=False)


def _copy(source: Path, target: Path) -> None:
    partial = target.with_name(f".{target.name}.new")
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove(partial)
    # systemd notices a unit's new content by its time, so that is not preserved.
    run(["cp", "--archive", "--no-preserve=timestamps", "--", source, partial], f"Cannot copy {source}:")
    if target.is_dir() and not target.is_symlink():
        shutil.rmtree(target)
    partial.replace(target)


def reconcile(
    component: str, state: str, attempt: str | None, check_mode: bool, root: Path = Path("/")
) -> dict[str, Any]:
    way = WayBack(component, root)
    found = way.survey()
    if state in ("saved", "restored") and not attempt:
        raise TaskError(f"The state {state} needs an attempt.")
    changed = {
        "surveyed": False,
        "saved": way.attempt != attempt,
        "restored": way.attempt == attempt,
        "absent": way.folder.exists(),
    }[state]
    if changed and not check_mode:
        if state == "saved":
            way.save(str(attempt))
        elif state == "restored":
            way.put_back()
            run(["systemctl", "daemon-reload"])
        else:
            shutil.rmtree(way.folder)
    if state == "restored":
        found["startable"] &= changed
    diff = {"prepared": f"{state}: {component}'s files from before the upgrade, in {way.folder}"} if changed else {}
    return {"changed": changed, **found, "diff": diff}
