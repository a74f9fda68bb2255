"""An Airflow from one of the locks, with a migrated database on a private PostgreSQL."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
from cryptography.fernet import Fernet

from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.hosts import Stack
from ansible_collections.lineage.stack.plugins.plugin_utils.roles.airflow import config
from lineage_agent.base.answer import MARK

ROOT = Path(__file__).parents[2]
ADMIN = "lineage_agent.airflow_admin"


class Airflow:
    def __init__(self, release, home, server):
        self.release, self.home, self.is_2 = release, home, release.name.startswith("2.")
        self.login = {"host": server, "port": 5432, "user": "postgres", "dbname": "postgres"}
        name = f"airflow_{release.name[0]}"
        self.sql(f"CREATE DATABASE {name}")
        self.login["dbname"] = name
        self.database = {"metadata": self.login, "fernet_keys": [Fernet.generate_key().decode()]}
        self.env = {
            "PATH": f"{release}/bin:/usr/bin:/bin",
            "PYTHONPATH": str(ROOT / "agent/src"),
            "LINEAGE_AGENT_PYTHON": sys.executable,
            "HOME": str(home),
            "TMPDIR": str(home),
            "AIRFLOW_HOME": str(home),
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"postgresql+psycopg2://postgres@/{name}?host={server}",
            "AIRFLOW__CORE__FERNET_KEY": self.database["fernet_keys"][0],
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
            "AIRFLOW__CORE__PARALLELISM": "2",
            "AIRFLOW__CORE__AUTH_MANAGER": config.options(self.host())["core", "auth_manager"] if not self.is_2 else "",
            f"AIRFLOW__{'WEBSERVER' if self.is_2 else 'API'}__SECRET_KEY": "shared by all hosts" * 4,
        }
        self.env = {key: value for key, value in self.env.items() if value}
        request = {"canary": self.login, "state": "migrated", "adopt": False, "check_mode": False}
        self.ask(f"{ADMIN}.database", self.database | request)

    def host(self, **variables):
        return Stack({"airflow": ["one"]}, lambda _name: {"airflow_version": self.release.name, **variables}).host(
            "one"
        )

    def sql(self, query):
        with psycopg.connect(**self.login, autocommit=True) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else None

    def run(self, *arguments, stdin="", **env):
        command = [self.release / "bin/python", "-P", *arguments]
        done = subprocess.run(command, input=stdin, env=self.env | env, cwd=self.home, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def ask(self, program, request, **env):
        arguments = [program] if isinstance(program, Path) else ["-m", program]
        answer = json.loads(self.run(*arguments, stdin=json.dumps(request), **env).rpartition(MARK)[2].splitlines()[0])
        assert "error" not in answer, answer["error"]
        return answer

    def declare(self, check_mode=False, **content):
        request = {"users": [], "connections": [], "variables": {}, "pools": [], "prune": []} | content
        return self.ask(f"{ADMIN}.content", request | {"database": self.database, "check_mode": check_mode})["changes"]

    @contextmanager
    def service(self, *arguments, until, **env):
        command = [self.release / "bin/python", "-P", "-m", f"{ADMIN}.launch", *arguments]
        log = self.home / "service.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                command, env=self.env | env, cwd=self.home, stdout=output, stderr=output, start_new_session=True
            )
        try:
            deadline = time.monotonic() + 300
            while not until():
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
