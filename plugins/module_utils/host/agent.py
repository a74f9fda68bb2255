"""Runs a program of the agent, which has libraries that a module lacks.

The request goes to its standard input as JSON. Its answer is the JSON on the last line that starts with ``MARK``,
since Airflow and users' DAGs print too. An answer with the key ``error`` is a failure.
"""

from __future__ import annotations

import json
import os
import pwd
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import paths
from .task import TaskError, run, tail

MARK = "lineage-agent answer: "


def ask(
    program: str,
    request: Mapping[str, Any],
    release: Path = paths.AGENT_ENVIRONMENT,
    user: str | None = None,
    env: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    identity: dict[str, Any] = {}
    if user:
        account = pwd.getpwnam(user)
        env = {"HOME": account.pw_dir, **(env or {})}  # libpq fails on a home that it cannot read
        groups = os.getgrouplist(user, account.pw_gid)
        identity = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": groups, "umask": 0o027}
    command = [str(release / "bin/python"), "-m", f"lineage_agent.{program}"]
    env = {"PYTHONPATH": str(paths.AGENT_SOURCE), **(env or {})}
    done = run(command, stdin=json.dumps(request), env=env, cwd="/", **identity)
    answers = [line.removeprefix(MARK) for line in done.stdout.splitlines() if line.startswith(MARK)]
    if not answers:
        raise TaskError(f"{program} ended with status {done.returncode}:\n{tail(done.stderr or done.stdout)}")
    answer: dict[str, Any] = json.loads(answers[-1])
    if "error" in answer:
        raise TaskError(answer["error"])
    return answer


def is_ready(release: Path = paths.AGENT_ENVIRONMENT, program: str = "__init__") -> bool:
    """In check mode, the tasks before may only have said that they would install these."""
    source = paths.AGENT_SOURCE / "lineage_agent" / f"{program.replace('.', '/')}.py"
    return (release / "bin/python").exists() and source.exists()


def certificate(names: list[str], generation: int, check_mode: bool) -> dict[str, Any]:
    if check_mode and not is_ready():
        return {"changed": True, "paths": []}
    return ask("certificates", {"names": names, "generation": generation, "check_mode": check_mode})
