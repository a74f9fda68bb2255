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
from . import lock_text, resolver, url_logins, uv
from .package_index import Index
from .recipe import Recipe

_DEFAULT_BUILD = ["setuptools", "wheel"]


class Wheels:
    def __init__(self, folder: Path, architecture: str, network: dict[str, str], scratch: Path) -> None:
        self._folder, self._architecture, self._scratch = folder, architecture, scratch
        self._variables = {**os.environ, **network}
        self._uv, self._env = uv.install(scratch, network), uv.environment(network, scratch / "cache")

    def of_uv(self) -> str:
        name, sha256 = uv.wheel("Linux", self._architecture)
        index = Index(self._variables)
        return self._fetch({"url": index.find("uv", name), "hashes": {"sha256": sha256}}, index)

    def resolve(self, recipe: Recipe, system: str, previous: str) -> tuple[str, list[str]]:
        tool = resolver.Tool(self._uv, self._env, self._scratch)
        return resolver.resolve(recipe, SYSTEMS[system].python, self._architecture, tool, previous)

    def of_requirements(self, requirements: str, logins: list[str], system: str) -> set[str]:
        # A package that is given by URL has no index, and the host fetches it from there.
        chosen = [_best_file(package) for package in self._resolve(requirements, logins, system)]
        index = Index(self._variables, logins)
        with ThreadPoolExecutor(8) as pool:
            names = set(pool.map(lambda file: self._fetch(file, index), filter(None, chosen)))
        for source in [name for name in names if not name.endswith(".whl")]:
            builders = [*lock_text.options(requirements), *_build_requirements(self._folder / source)]
            names |= self.of_requirements("\n".join(builders), logins, system)
        return names

    def _resolve(self, requirements: str, logins: list[str], system: str) -> list[dict[str, Any]]:
        (self._scratch / "wanted.txt").write_text(url_logins.restored(requirements, logins), encoding="utf-8")
        env = self._env | uv.access(lock_text.options(requirements), logins)
        target = ["--python-version", SYSTEMS[system].python, "--python-platform", f"{self._architecture}-{WHEEL_TAG}"]
        command = [str(self._uv), "pip", "compile", "--python", sys.executable, *target, "--format", "pylock.toml"]
        failure = f"Cannot find the packages for {system}. If no host runs that, remove it from bundle_systems."
        done = run([*command, "wanted.txt"], failure, env=env, cwd=self._scratch)
        return list(tomllib.loads(done.stdout).get("packages", ()))

    def _fetch(self, file: dict[str, Any], index: Index) -> str:
        url = file.get("url") or (self._scratch / file["path"]).as_uri()
        path, sha256 = self._folder / Path(unquote(urlsplit(url).path)).name, file.get("hashes", {}).get("sha256")
        if not (path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256):
            path.write_bytes(index.download(url, sha256))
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
