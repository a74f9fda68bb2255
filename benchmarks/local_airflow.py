"""An Airflow 3 from the lock, with a PostgreSQL of its own, in a temporary folder. It needs no host."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg

from sandbox.common import ROOT


class LocalAirflow:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.env = {
            "PATH": f"{folder}/env/bin:/usr/bin:/bin",
            "PYTHONPATH": f"{folder}/src",
            "TMPDIR": str(folder),
            "LINEAGE_AGENT_PYTHON": f"{folder}/agent/bin/python",
            "AIRFLOW_HOME": str(folder),
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"postgresql+psycopg2://postgres@/postgres?host={folder}/pg",
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__CORE__PARALLELISM": "1",
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
            "AIRFLOW__API__BASE_URL": f"http://127.0.0.1:{self.port}",
            "AIRFLOW__API_AUTH__JWT_SECRET": os.urandom(32).hex(),
        }

    def sql(self, query: str) -> list[Any]:
        with psycopg.connect(host=f"{self.folder}/pg", user="postgres", autocommit=True) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def run(self, *arguments: str) -> None:
        done = subprocess.run(self._command(*arguments), env=self.env, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stdout + done.stderr)

    @contextmanager
    def service(self, *arguments: str, **env: str) -> Iterator[Path]:
        """Yields its log."""
        log = self.folder / f"{arguments[0]}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                self._command(*arguments), env=self.env | env, stdout=output, stderr=output, start_new_session=True
            )
        try:
            yield log
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def listens(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def _command(self, *arguments: str) -> list[str]:
        return [f"{self.folder}/env/bin/python", "-P", "-m", "lineage_agent.airflow_admin.launch", *arguments]


@contextmanager
def started() -> Iterator[LocalAirflow]:
    """With its API server. Bytecode is written at first use, so a measurement must leave out the first tasks."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        uv = Path(sys.executable).with_name("uv")
        lock = max((ROOT / "roles/airflow/files/locks").glob("airflow-3*.txt"))
        for name, pins in (("env", lock), ("agent", ROOT / "agent/requirements.txt")):
            subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder / name], check=True)
            subprocess.run([uv, "pip", "sync", "--quiet", "--python", folder / name, pins], check=True)
        shutil.copytree(ROOT / "agent/src", folder / "src")
        stack.enter_context(_postgresql(folder / "pg"))
        airflow = LocalAirflow(folder)
        airflow.run("db", "migrate")
        stack.enter_context(airflow.service("api-server", "--apps=execution", "-H", "127.0.0.1", f"-p{airflow.port}"))
        yield airflow


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"Waited 300 s for {what}.")
        time.sleep(1)


@contextmanager
def _postgresql(folder: Path) -> Iterator[None]:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = "nobody" if os.geteuid() == 0 else None
    folder.mkdir(mode=0o700)
    if user:
        folder.parent.chmod(0o711)
        shutil.chown(folder, user)

    def run(program: str, *arguments: str) -> None:
        command = [str(programs / program), "-D", "data", *arguments]
        subprocess.run(command, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True)

    run("initdb", "--no-sync", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale")
    run("pg_ctl", "start", "--log=log", "-o", f"-F -k {folder} -c listen_addresses=")
    try:
        yield
    finally:
        run("pg_ctl", "stop", "--mode=immediate")
