"""A rollback point's files: a host's configuration, units and links from before an upgrade."""

from __future__ import annotations

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..host import files, paths, systemd
from ..host.paths import under
from ..host.task import TaskError, run

_UNFINISHED = "upgrading"
_KEPT_IMAGE = "lineage-stack/marquez:before-upgrade"


@dataclass(frozen=True)
class Component:
    saved: tuple[Path, ...]  # patterns
    live: tuple[Path, ...]  # among those, what has to match today's servers and so does not go back
    needed: Path  # without this, there was nothing to start
    stamp: str  # services.reconcile writes this anew when a play has started the component


COMPONENTS = {
    "airflow": Component(
        saved=(
            paths.AIRFLOW_CONFIG,
            paths.AIRFLOW_SUDOERS,
            paths.UNITS / "airflow-*.service",
            paths.AIRFLOW_TARGET,
            paths.AIRFLOW_RELEASE,
            paths.AIRFLOW_CODE,
            paths.AIRFLOW_COMMAND,
            paths.STAMPS / "airflow-*",
        ),
        live=(paths.AIRFLOW_SECRETS / "*", paths.AIRFLOW_TRUST),
        needed=paths.AIRFLOW_RELEASE,
        stamp="airflow.target",
    ),
    "marquez": Component(
        saved=(
            paths.MARQUEZ_YML,
            paths.MARQUEZ_UNIT,
            paths.UNITS / "marquez-web.service",
            paths.MARQUEZ_IMAGE,
            paths.STAMPS / "marquez.service",
        ),
        live=(),
        needed=paths.MARQUEZ_UNIT,
        stamp="marquez.service",
    ),
}


class RollbackPoint:
    def __init__(self, component: str, root: Path = paths.ROOT) -> None:
        self.component, self.root = COMPONENTS[component], root
        self.folder = under(root, paths.ROLLBACK / f"{component}-host")
        self.stamp = under(root, paths.STAMPS / self.component.stamp)

    @property
    def attempt(self) -> str | None:
        return files.read(self.folder / "attempt") or None

    def survey(self) -> dict[str, Any]:
        first, _, second = files.read(self.stamp).partition(" ")
        return {
            "attempt": self.attempt,
            "unfinished": second if first == _UNFINISHED else None,
            "next": time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()),
            "startable": under(self.folder / "files", self.component.needed).exists(),
        }

    def save(self, attempt: str) -> None:
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with files.staged(self.folder) as partial:
            for name in _names(self.root, self.component.saved):
                files.copy(self.root / name, partial / "files" / name)
            if image := _image(partial):  # the name alone may soon mean the new image, and a prune would take the old
                run(["docker", "tag", image["id"], _KEPT_IMAGE])
            (partial / "attempt").write_text(attempt)
            files.sync(partial)  # the slow part is over before the earlier point goes
            files.remove(self.folder)
            # The upgrade is unfinished for as long as this lasts, which is until a play has started the services again.
            self.stamp.parent.mkdir(mode=0o700, exist_ok=True)
            files.write(self.stamp, f"{_UNFINISHED} {attempt}", 0o600)

    def put_back(self) -> None:
        saved = self.folder / "files"
        if image := _image(self.folder):
            command = (
                ["image", "inspect", image["name"]] if "@" in image["name"] else ["tag", image["id"], image["name"]]
            )
            run(["docker", *command], f"The image {image['name']} is gone from this host. Pull or load it again.")
        for name in _names(self.root, self.component.live):
            if (saved / name).exists():
                files.copy(self.root / name, saved / name)
        names = _names(saved, self.component.saved)
        for name in _names(self.root, self.component.saved) - names:
            files.remove(self.root / name)
        for name in names:
            files.copy(saved / name, self.root / name)


def _names(root: Path, patterns: tuple[Path, ...]) -> set[Path]:
    return {path.relative_to(root) for path in paths.matching(root, *patterns)}


def _image(point: Path) -> Any:
    return files.read_json(under(point / "files", paths.MARQUEZ_IMAGE))


def reconcile(
    component: str, state: str, attempt: str | None, check_mode: bool, root: Path = paths.ROOT
) -> dict[str, Any]:
    point = RollbackPoint(component, root)
    found = point.survey()
    if state in ("saved", "restored") and not attempt:
        raise TaskError(f"The state {state} needs an attempt.")
    changed = {
        "surveyed": False,
        "saved": point.attempt != attempt,
        "restored": point.attempt == attempt,
        "absent": point.folder.exists(),
    }[state]
    if changed and not check_mode:
        if state == "saved":
            point.save(str(attempt))
        elif state == "restored":
            point.put_back()
            systemd.control("daemon-reload")
        else:
            files.remove(point.folder)
    if state == "restored":
        found["startable"] &= changed
    diff = {"prepared": f"{state}: {component}'s files from before the upgrade, in {point.folder}"} if changed else {}
    return {"changed": changed, **found, "diff": diff}
