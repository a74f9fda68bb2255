"""Downloads the files from which uv can build an environment on another kind of machine."""

from __future__ import annotations

import hashlib
import os
import sys
import tarfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ..host.platform import SYSTEMS, WHEEL_TAG
from ..host.task import run
from . import uv
from .package_index import Index
from .python_release import constraints

_DEFAULT_BUILD = ["setuptools", "wheel"]


class Wheels:
    def __init__(self, folder: Path, architecture: str, network: dict[str, str], scratch: Path) -> None:
        self._folder, self._architecture, self._scratch = folder, architecture, scratch
        self._index = Index({**os.environ, **network})
        self._uv, self._env = uv.install(scratch, network), uv.environment(network, scratch / "cache")

    def of_uv(self) -> str:
        name, sha256 = uv.wheel("Linux", self._architecture)
        return self._fetch({"url": self._index.find("uv", name), "hashes": {"sha256": sha256}})

    def of_environment(self, lock: str, packages: list[str], system: str) -> set[str]:
        """A host installs the lock first, and then the packages, which may replace some of it."""
        names = self._of_requirements(lock, "", system) if lock else set()
        return names | (
            self._of_requirements("\n".join(packages), constraints(lock, packages), system) if packages else set()
        )

    def _of_requirements(self, requirements: str, pins: str, system: str) -> set[str]:
        # A package that is given by URL has no index, and the host fetches it from there.
        chosen = [_best_file(package) for package in self._resolve(requirements, pins, system)]
        with ThreadPoolExecutor(8) as pool:
            names = set(pool.map(self._fetch, filter(None, chosen)))
        for source in [name for name in names if not name.endswith(".whl")]:
            names |= self._of_requirements("\n".join(_build_requirements(self._folder / source)), "", system)
        return names

    def _resolve(self, requirements: str, pins: str, system: str) -> list[dict[str, Any]]:
        (self._scratch / "wanted.txt").write_text(requirements)
        (self._scratch / "pins.txt").write_text(pins)
        target = ["--python-version", SYSTEMS[system].python, "--python-platform", f"{self._architecture}-{WHEEL_TAG}"]
        command = [str(self._uv), "pip", "compile", "--python", sys.executable, *target, "--format", "pylock.toml"]
        failure = f"Cannot find the packages for {system}. If no host runs that, remove it from bundle_systems."
        done = run([*command, "wanted.txt", "-c", "pins.txt"], failure, env=self._env, cwd=self._scratch)
        return list(tomllib.loads(done.stdout).get("packages", ()))

    def _fetch(self, file: dict[str, Any]) -> str:
        url = file.get("url") or (self._scratch / file["path"]).as_uri()
        path, sha256 = self._folder / Path(unquote(urlsplit(url).path)).name, file.get("hashes", {}).get("sha256")
        if not (path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256):
            path.write_bytes(self._index.download(url, sha256))
        return path.name


def _best_file(package: dict[str, Any]) -> dict[str, Any] | None:
    """uv lists only the wheels that fit. A compiled one is faster than the same package in pure Python."""
    wheels = package.get("wheels", [])
    compiled = [wheel for wheel in wheels if "-none-any.whl" not in wheel.get("url", wheel.get("path"))]
    return next(iter(compiled or wheels), package.get("sdist"))


def _build_requirements(source: Path) -> list[str]:
    if tarfile.is_tarfile(source):
        with tarfile.open(source) as tar:
            for member in tar:
                if Path(member.name).parts[1:] == ("pyproject.toml",) and (file := tar.extractfile(member)):
                    return list(tomllib.load(file).get("build-system", {}).get("requires", _DEFAULT_BUILD))
    return _DEFAULT_BUILD
