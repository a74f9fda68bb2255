"""Stops the units that run Airflow's tasks without ending a task.

Told to stop, a scheduler or a worker waits for its tasks, but cannot be told to go on. So it first only gets no new
tasks, which can be undone, and is stopped once the running ones have ended. If they do not, Airflow works as before.
"""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from . import agent, paths, systemd
from .task import TaskError

UNITS = ("airflow-worker.service", "airflow-scheduler.service")  # in the order of their stop
TIMEOUT = 3600
ARGUMENTS = {"drain_timeout": {"type": "int", "default": TIMEOUT}, "kill_tasks": {"type": "bool", "default": False}}
DROP_INS = Path("/run/systemd/system")
# The titles of a task's processes in Airflow 2 and 3. With run_as_user, Airflow 3 starts the last one through sudo.
_TASK = re.compile(
    r"airflow tasks? (run|supervisor|runner)|airflow worker -- (LocalExecutor[^:]*: (?!<idle>)|[0-9a-f]{8}-)"
    r"|from airflow\.sdk\.execution_time\.task_runner import"
)
_LOG = re.compile(r"/dag_id=([^/]+)/run_id=(.+)/task_id=([^/]+)/(?:map_index=(\d+)/)?attempt=\d+\.log$")
_HOLD = (
    f"set -a; . {paths.AIRFLOW_CONFIG}/airflow.env; "
    f'exec {paths.AIRFLOW_RELEASE}/bin/python -m lineage_agent.airflow_admin.hold "$@"'
)
_IDLE_SECONDS = 60


@contextmanager
def stopped(names: Sequence[str], timeout: int, kill: bool) -> Iterator[list[str]]:
    """Stops those of the units that can run tasks, and holds new tasks back until the block ends. Yields warnings."""
    deadline = time.monotonic() + timeout
    chosen = [name for name in UNITS if name in names]
    with ExitStack() as holds:
        busy = [name for name in chosen if tasks(name)]
        for name in busy:
            holds.enter_context(_held(name))
        for name in busy:
            while (running := tasks(name)) and time.monotonic() < deadline:
                time.sleep(0.5)
            if running and not kill:
                raise refusal(name, running, timeout, "It was not stopped, and takes new tasks again.")
        yield [warning for name in chosen for warning in stop(name, timeout, kill, deadline)]


def stop(name: str, timeout: int, kill: bool, deadline: float | None = None) -> list[str]:
    """Stops a unit whose main process waits for its tasks. If they outlast the timeout, it starts again after them."""
    if _is_stopped(name):
        return []
    deadline = time.monotonic() + timeout if deadline is None else deadline
    # The unit's own limit would end the tasks. After a refusal this must stay, since the unit is still stopping.
    patience = DROP_INS / f"{name}.d/zz-lineage-stack-drain.conf"
    patience.parent.mkdir(exist_ok=True)
    patience.write_text("[Service]\nKillMode=mixed\nTimeoutStopSec=infinity\n")
    systemd.reload()
    systemd.control("stop --no-block", name, failure=f"Cannot stop {name}:")
    killed: list[str] = []
    last_busy = time.monotonic()
    while not _is_stopped(name):
        if running := tasks(name):
            last_busy = time.monotonic()
        overdue = bool(running) and last_busy > deadline
        if overdue and not kill:
            systemd.control("start --no-block", name)
            raise refusal(name, running, timeout, "It takes no new task, and starts again when these have ended.")
        if overdue or time.monotonic() - last_busy > _IDLE_SECONDS:
            killed = killed or running
            systemd.control("kill --signal=KILL", name)
        time.sleep(0.2)
    patience.unlink(missing_ok=True)
    with suppress(OSError):  # it may hold others' files
        patience.parent.rmdir()
    systemd.reload()
    return [f"{name} was killed after {timeout} s, with these tasks: {', '.join(killed)}."] if killed else []


def tasks(name: str) -> list[str]:
    """The tasks that run in a unit, by their open logs. Where those are named otherwise, by their processes."""
    titles, logs = set(), set()
    processes = list(_processes(name))
    for process in processes:
        with suppress(OSError):
            title = (process / "cmdline").read_bytes().replace(b"\0", b" ").decode(errors="replace").strip()
            if _TASK.search(title):
                titles.add(title[:200])
    for process in processes if titles else ():
        with suppress(OSError):
            for descriptor in (process / "fd").iterdir():
                with suppress(OSError):
                    if log := _LOG.search(os.readlink(descriptor)):
                        logs.add(f"{log[1]}.{log[3]}{f'[{log[4]}]' if log[4] else ''} of the run {log[2]}")
    return sorted(logs or titles)


def _processes(name: str) -> Iterator[Path]:
    member = re.compile(rf"(?m)/{re.escape(name)}(/|$)")
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if member.search((process / "cgroup").read_text()):
                yield process


def _is_stopped(name: str) -> bool:
    return systemd.show([name])[name]["ActiveState"] in systemd.STOPPED


@contextmanager
def _held(name: str) -> Iterator[None]:
    """The hold ends with its input, so also if this process is killed. If it fails, the wait is for a quiet moment."""
    command = " ".join(systemd.properties(name, "ExecStart").get("ExecStart", ()))
    worker = re.findall(r"--celery-hostname (\S+)", command)[:1]
    account = ["setpriv", "--reuid=airflow", "--regid=airflow", "--init-groups"]
    with subprocess.Popen(
        [*account, "sh", "-c", _HOLD, "-", *worker],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
        text=True,
        errors="replace",
    ) as hold:
        any(line.startswith(agent.MARK) for line in hold.stdout or ())
        try:
            yield
        finally:
            hold.communicate()


def refusal(name: str, running: list[str], timeout: int, state: str) -> TaskError:
    listed = "".join(f"- {task}\n" for task in running)
    return TaskError(
        f"{name} still runs these tasks after airflow_drain_timeout, {timeout} s:\n{listed}{state} "
        "The change stays pending: run the play again later, or raise airflow_drain_timeout. "
        "To go on now would kill the tasks. To allow it, add -e stack_allow=kill_tasks."
    )
