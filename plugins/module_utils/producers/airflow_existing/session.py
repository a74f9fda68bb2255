"""A process in the owner's Airflow, with a unit's account and environment. It runs airflow_admin.existing."""

from __future__ import annotations

import grp
import json
import os
import select
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from ...host import paths
from ...host.masking import mask_text
from ...host.task import TaskError, tail
from .installation import Installation
from .units import added_environment

SPOOL_GROUP = "lineage-spool"
_ANSWER_SECONDS = 180


@contextmanager
def session(airflow: Installation, program: str = "airflow_admin.existing") -> Iterator[Callable[..., Any]]:
    config, unit = airflow.main, airflow.main.unit
    env = {"PATH": f"{airflow.virtualenv.path}/bin:{os.defpath}", "LANG": "C.UTF-8", **unit.environment}
    env = {name: value for name, value in env.items() if name not in config.rival_variables()}
    env |= added_environment()  # the ids of runs depend on its namespace
    env |= {"AIRFLOW_HOME": str(config.home), "PYTHONDONTWRITEBYTECODE": "1"}
    env["PYTHONPATH"] = ":".join(filter(None, [str(paths.AGENT_SOURCE), env.get("PYTHONPATH")]))
    if (credentials := Path("/run/credentials", unit.name)).is_dir():
        env["CREDENTIALS_DIRECTORY"] = str(credentials)
    groups = os.getgrouplist(unit.account.pw_name, unit.account.pw_gid)
    for name in (*unit.groups, SPOOL_GROUP):
        with suppress(KeyError):
            groups.append(int(name) if name.isdigit() else grp.getgrnam(name).gr_gid)
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        process = subprocess.Popen(
            [airflow.virtualenv.python, "-P", "-m", f"lineage_agent.{program}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=output,
            bufsize=0,
            env=env,
            cwd=unit.folder if os.path.isdir(unit.folder) else "/",
            user=unit.account.pw_uid,
            group=unit.account.pw_gid,
            extra_groups=groups,
        )
        questions, answers = cast("IO[bytes]", process.stdin), cast("IO[bytes]", process.stdout)

        def ask(question: str, *arguments: str) -> Any:
            with suppress(BrokenPipeError):
                questions.write(json.dumps([question, arguments]).encode() + b"\n")
            if not select.select([answers], [], [], _ANSWER_SECONDS)[0]:
                process.kill()
                raise TaskError(f"Airflow gave no answer in {_ANSWER_SECONDS} s. Check its database.")
            if not (line := answers.readline()):
                output.seek(0)
                raise TaskError(mask_text(f"Airflow's Python ended:\n{tail(output.read(), 10)}"))
            answer = json.loads(line)
            if "error" in answer:
                raise TaskError(mask_text(answer["error"]))
            return answer["value"]

        with process:
            try:
                yield ask
            finally:
                process.kill()
