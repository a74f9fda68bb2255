"""Runs a check that the inventory declares."""

import json
import os
import pwd
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from lineage_agent.base import paths
from lineage_agent.base.postgres import url_of
from lineage_agent.base.shapes import build
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.checks.definitions import KINDS, Check
from lineage_agent.monitoring.checks.result import Result, Status, explain
from lineage_agent.monitoring.checks.runner import run_check
from lineage_agent.monitoring.monitor.config import Block
from lineage_agent.monitoring.monitor.finding import result

# A check makes a few queries, and each has the check's own timeout.
_QUERIES = 5


def definition(entry: Block) -> Check:
    return build(KINDS[entry["kind"]], entry["settings"], "The check")


def run(entry: Block, state_dir: str, accept: bool) -> Result:
    check, database = definition(entry), entry["database"]
    baselines = Path(state_dir, "baselines", check.label)
    try:
        for folder in (baselines.parents[1], baselines.parent):
            folder.mkdir(mode=0o711, parents=True, exist_ok=True)
        if "path" in database:
            return _as_owner(entry, baselines, accept)
        if not (url := url_of(database)).startswith(("postgresql://", "postgres://")):
            raise AgentError(f"{database['url_file']} must hold a postgresql:// URL.")
        return run_check(check, url, state_dir=baselines, accept=accept)
    except (AgentError, OSError) as error:
        return replace(result(check.label, Status.UNKNOWN, explain(error), check.severity), kind=check.kind)


def _as_owner(entry: Block, baselines: Path, accept: bool) -> Result:
    """A DuckDB view can read any file. So whoever can change the database must not have root open it."""
    identity: dict[str, Any] = {}
    if os.geteuid() == 0:
        uid, gid, groups = _owner(Path(entry["database"]["path"]))
        identity = {"user": uid, "group": gid, "extra_groups": groups}
        baselines.mkdir(mode=0o700, exist_ok=True)
        if baselines.stat().st_uid != uid:
            for path in (*baselines.iterdir(), baselines):
                os.chown(path, uid, gid, follow_symlinks=False)
    environment = {"HOME": str(baselines), "PYTHONPATH": str(paths.SOURCE), "LANG": "C.UTF-8"}
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=json.dumps([entry, str(baselines), accept]).encode(),
            capture_output=True,
            cwd="/",
            env=environment,
            timeout=definition(entry).timeout_seconds * _QUERIES + 180,
            **identity,
        )
        return Result.from_dict(json.loads(done.stdout))
    except subprocess.TimeoutExpired:
        raise AgentError("DuckDB did not answer, and was ended.") from None
    except ValueError:
        last = "".join(done.stderr.decode(errors="replace").splitlines()[-1:])
        raise AgentError(f"DuckDB ended with status {done.returncode}. {last or 'It may lack memory.'}") from None


def _owner(path: Path) -> tuple[int, int, list[int]]:
    """The owner of the file or, if that is root, of the nearest folder that is not root's."""
    found = [place.stat() for place in (path, *path.resolve().parents, *path.parents) if place.exists()]
    owner = next((entry for entry in found if entry.st_uid), None)
    if owner is None:
        return 0, 0, []
    try:
        user = pwd.getpwuid(owner.st_uid)
    except KeyError:  # such as a container's user
        return owner.st_uid, owner.st_gid or owner.st_uid, []
    return user.pw_uid, user.pw_gid, os.getgrouplist(user.pw_name, user.pw_gid)


def _main() -> None:
    entry, baselines, accept = json.load(sys.stdin)
    found = run_check(definition(entry), Path(entry["database"]["path"]), state_dir=baselines, accept=accept)
    print(json.dumps(found.to_dict()))


if __name__ == "__main__":
    _main()
