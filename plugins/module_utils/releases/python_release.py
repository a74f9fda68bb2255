"""Builds a Python environment from a lock file, in a folder named after what goes into it."""

from __future__ import annotations

import hashlib
import json
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..host import files, paths
from ..host.platform import PYTHON
from ..host.task import DOWNLOAD_ADVICE, TaskError, locked, run
from . import lock_text, url_logins

COMPLETE = ".complete"
LOCK = "lock.txt"  # in a release whose lock was resolved for the inventory
_BUNDLE_ADVICE = "Check that bundle_systems names this host's system, and run bundle.yml again."
# An eighth of Airflow's source: libraries' own tests, and highlighters of which one or two small ones ever load.
_NEVER_COMPILED = r"/site-packages/(?!airflow/)(.*/)?tests/|/pygments/lexers/(?!_|python)"


def build(
    root: str,
    name: str,
    lock: str,
    logins: list[str],
    imports: list[str],
    forbidden: list[str],
    network: dict[str, str],
    check_mode: bool,
) -> dict[str, Any]:
    # The interpreter is part of the name, so that an upgrade of the system gets a new environment.
    # The empty list keeps the names of the releases that hosts have.
    recipe = json.dumps([lock, [], Path(PYTHON).resolve().name])
    path = Path(root) / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:10]}"
    changed = not (path / COMPLETE).exists()
    if changed and not check_mode:
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path.parent):
            if not (path / COMPLETE).exists():
                try:
                    _install(path, lock, logins, network)
                    _finish(path, imports, forbidden)
                except TaskError:
                    shutil.rmtree(path, ignore_errors=True)
                    raise
                files.sync(path)
                (path / COMPLETE).touch()
    return {"changed": changed, "path": str(path), "diff": {"prepared": f"build {path}"} if changed else {}}


def installer(network: dict[str, str]) -> tuple[Path, dict[str, str]]:
    """uv, installed if need be, and the environment in which it reaches the index or the bundle."""
    from . import uv  # slow to import, and a play with nothing to change has no use for it

    return uv.install(paths.TOOLS, network), uv.environment(network, paths.UV_CACHE)


def _install(path: Path, lock: str, logins: list[str], network: dict[str, str]) -> None:
    from . import uv

    program, env = installer(network)
    env |= uv.access(lock_text.options(lock), logins)
    bundled = "UV_FIND_LINKS" in network
    shutil.rmtree(path, ignore_errors=True)
    run([program, "venv", "--python", PYTHON, path], f"Cannot create {path}:", env=env)
    left_out = ("--trusted-host", *(("--index-url", "--extra-index-url", "--find-links") if bundled else ()))
    text = "\n".join(line for line in lock.splitlines() if not line.startswith(left_out))
    # A package's URL can hold a token, so requirements go by file and not by argument.
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, LOCK).write_text(url_logins.restored(text, logins), encoding="utf-8")
        failure = f"Cannot install the locked packages. {_BUNDLE_ADVICE if bundled else DOWNLOAD_ADVICE}"
        run([program, "pip", "sync", "--python", path, LOCK], failure, env=env, cwd=scratch)
    if lock_text.header(lock):
        files.write(path / LOCK, lock, 0o644)


def _finish(path: Path, imports: list[str], forbidden: list[str]) -> None:
    """Tests, compiles and flushes at once: the first takes one core, and the last none."""
    with ThreadPoolExecutor() as pool:
        pool.submit(files.sync, path)
        # The services cannot write bytecode, and Airflow starts several times slower without it.
        # Some packages ship templates named .py, so a file that does not compile is no failure.
        pool.submit(run, [PYTHON, "-I", "-m", "compileall", "-qq", "-j0", "-x", _NEVER_COMPILED, path / "lib"])
        _test(path, imports, forbidden)


def _test(path: Path, imports: list[str], forbidden: list[str]) -> None:
    installed = {
        lock_text.normal_name(info.name.split("-")[0]) for info in path.glob("lib/*/site-packages/*.dist-info")
    }
    if found := installed.intersection(forbidden):
        raise TaskError(f"One of the extra packages brings in {found.pop()}, which must not be installed. Remove it.")
    if imports:
        script = "import importlib, sys; [importlib.import_module(name) for name in sys.argv[1:]]"
        with tempfile.TemporaryDirectory() as home:
            failure = "The new environment does not import, so it was discarded:"
            run([path / "bin/python", "-c", script, *imports], failure, env={"HOME": home}, cwd=home)
