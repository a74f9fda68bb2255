"""Builds a Python environment from a lock file, in a folder named after what goes into it."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from .task import SYSTEM_TRUST, TaskError, locked, run

UV_VERSION = "0.13.15"
PYTHON = "/usr/bin/python3"
COMPLETE = ".complete"
_UV = Path("/opt/lineage-stack") / f"uv-{UV_VERSION}"
_ADVICE = "Check stack_package_index, stack_proxy and stack_ca_cert."


def build(
    root: str,
    name: str,
    lock: str,
    packages: list[str],
    imports: list[str],
    forbidden: list[str],
    network: dict[str, str],
    check_mode: bool,
) -> dict[str, Any]:
    # The interpreter is part of the name, so that an upgrade of the system gets a new environment.
    recipe = json.dumps([lock, sorted(packages), Path(PYTHON).resolve().name])
    path = Path(root) / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:10]}"
    changed = not (path / COMPLETE).exists()
    if changed and not check_mode:
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path.parent):
            if not (path / COMPLETE).exists():
                try:
                    _install(path, lock, packages, network)
                    _test(path, imports, forbidden)
                except TaskError:
                    shutil.rmtree(path, ignore_errors=True)
                    raise
                run(["sync", "--file-system", path])
                (path / COMPLETE).touch()
    return {"changed": changed, "path": str(path), "diff": {"prepared": f"build {path}"} if changed else {}}


def _uv(env: dict[str, str]) -> Path:
    if not (_UV / COMPLETE).exists():
        run([PYTHON, "-m", "venv", "--clear", _UV], "Cannot create an environment for uv:")
        install = [f"{_UV}/bin/pip", "install", "--no-cache-dir", "--only-binary=:all:", f"uv=={UV_VERSION}"]
        run(install, f"Cannot install uv. {_ADVICE}", env=env)
        (_UV / COMPLETE).touch()
    return _UV / "bin/uv"


def _install(path: Path, lock: str, packages: list[str], network: dict[str, str]) -> None:
    env = {
        **network,
        "PIP_CERT": SYSTEM_TRUST,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "SSL_CERT_FILE": SYSTEM_TRUST,
        "UV_CACHE_DIR": "/var/cache/lineage-stack/uv",
        "UV_HTTP_TIMEOUT": "120",
        "UV_NO_CONFIG": "1",
        "UV_PYTHON_DOWNLOADS": "never",
    }
    uv = _uv(env)
    shutil.rmtree(path, ignore_errors=True)
    run([uv, "venv", "--python", PYTHON, path], f"Cannot create {path}:", env=env)
    # A package's URL can hold a token, so requirements go by file and not by argument.
    with tempfile.TemporaryDirectory() as scratch:
        for file, text in {"lock": lock, "pins": constraints(lock, packages), "more": "\n".join(packages)}.items():
            Path(scratch, f"{file}.txt").write_text(text)
        # The services cannot write bytecode, and Airflow starts several times slower without it.
        target = ["--python", str(path), "--compile-bytecode"]
        failure = f"Cannot install the locked packages. {_ADVICE}"
        run([uv, "pip", "sync", *(target[:2] if packages else target), "lock.txt"], failure, env=env, cwd=scratch)
        if packages:
            failure = "Cannot install the extra packages beside the locked ones. The running release is untouched."
            run([uv, "pip", "install", *target, "-c", "pins.txt", "-r", "more.txt"], failure, env=env, cwd=scratch)
            run([uv, "pip", "check", "--python", path], failure, env=env)


def constraints(lock: str, packages: list[str]) -> str:
    """The lock's pins without their hashes, but for packages to which the user gave another version."""
    versioned = (re.match(r"([\w.-]+)\s*(\[[^\]]*\])?\s*[<>=!~@(]", package) for package in packages)
    overridden = {_normal(match[1]) for match in versioned if match}
    pins = re.finditer(r"^([\w.-]+)(\[[^\]]*\])?(==[^\\#\n]*?)\s*(\\\r?|--hash.*|#.*)?$", lock, re.MULTILINE)
    return "".join(f"{pin[1]}{pin[3]}\n" for pin in pins if _normal(pin[1]) not in overridden)


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _test(path: Path, imports: list[str], forbidden: list[str]) -> None:
    installed = {_normal(info.name.split("-")[0]) for info in path.glob("lib/*/site-packages/*.dist-info")}
    if found := installed.intersection(forbidden):
        raise TaskError(f"One of the extra packages brings in {found.pop()}, which must not be installed. Remove it.")
    if imports:
        script = "import importlib, sys; [importlib.import_module(name) for name in sys.argv[1:]]"
        with tempfile.TemporaryDirectory() as home:
            failure = "The new environment does not import, so it was discarded:"
            run([path / "bin/python", "-c", script, *imports], failure, env={"HOME": home}, cwd=home)
