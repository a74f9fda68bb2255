"""Dumps and replaces one database through PostgreSQL's own programs, on the host or in a container."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup.replacement import OURS, Replacement

_PSQL = ("psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "-vON_ERROR_STOP=1", "-vVERBOSITY=terse")
# A migration holds this lock, also one that a killed play left running.
_AWAIT_MIGRATION = "SELECT pg_advisory_xact_lock(hashtext('lineage_stack_state'));"
# pg_restore 17 writes this whatever the server is, and older servers refuse it.
_TOO_NEW = b"SET transaction_timeout = 0;\n"


@dataclass(frozen=True)
class Database:
    name: str
    owner: str
    login: list[str]  # options of psql and pg_dump
    through: list[str] = field(default_factory=list)  # the command that they run under
    environment: dict[str, str] = field(default_factory=dict, repr=False)
    ca_cert: str | None = None

    def ask(self, query: str) -> Any:
        """The one value that the query selects."""
        with self._running([*_PSQL, *self._address], "Cannot read", subprocess.PIPE, subprocess.PIPE) as psql:
            output, _ = psql.communicate(f"SELECT coalesce(to_jsonb(({query})), 'null');".encode())
        return json.loads(output)

    def export(self, query: str, file: IO[bytes]) -> None:
        """Writes each row as a line, however many there are."""
        command = [*_PSQL, "-vFETCH_COUNT=100", *self._address]
        with self._running(command, "Cannot read", subprocess.PIPE, file) as psql:
            psql.communicate(f"SET client_encoding = UTF8;\n{query};".encode())

    def tables(self) -> set[str]:
        names = f"SELECT array_agg(relname) FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE {OURS}"
        return set(self.ask(f"{names} AND relkind IN ('r', 'p')") or ())

    def server_version(self) -> int:
        return int(self.ask("current_setting('server_version_num')")) // 10000

    def client_version(self) -> int:
        with self._running(["pg_dump", "--version"], "Cannot dump", stdout=subprocess.PIPE) as process:
            output, _ = process.communicate()
        return int(re.findall(rb"\d+", output)[0])

    def check_client(self) -> int:
        """The client's major version, if it can dump the server."""
        server, client = self.server_version(), self.client_version()
        if client < server:
            raise AgentError(
                f"The server of the database {self.name} is PostgreSQL {server}, and this host's pg_dump is {client}, "
                f"which cannot dump it. Install postgresql-client-{server} here, from apt.postgresql.org."
            )
        return client

    def dump(self, path: Path) -> None:
        command = ["pg_dump", "--format=custom", "--lock-wait-timeout=10min", *self._address]
        with path.open("wb") as file, self._running(command, "Cannot dump", stdout=file):
            pass

    def replace(self, path: Path, then: str = "SELECT 'null'") -> Any:
        """Swaps the content for the dump's in one transaction. That ends with ``then``, whose JSON is returned."""
        convert = ["pg_restore", "--no-owner", "--no-comments", "--no-tablespaces", "--file=-"]
        failure = "Nothing was changed. Cannot load the dump into"
        with (
            path.open("rb") as file,
            self._running([*convert, "--schema-only"], failure, file, subprocess.PIPE) as text,
        ):
            definitions, _ = text.communicate()
        plan = Replacement.of(definitions.decode(errors="replace"), self.owner)
        with path.open("rb") as file, tempfile.TemporaryFile() as output:
            # A broken pipe means that psql has ended, and it says why.
            with (
                self._running([*_PSQL, *self._address], failure, subprocess.PIPE, output) as psql,
                suppress(BrokenPipeError),
            ):
                assert psql.stdin
                psql.stdin.write(f"BEGIN; {_AWAIT_MIGRATION} {plan.before()}".encode())
                with self._running([*convert, "--no-privileges"], failure, file, subprocess.PIPE) as script:
                    assert script.stdout
                    psql.stdin.writelines(_opening(script.stdout))
                    shutil.copyfileobj(script.stdout, psql.stdin)
                # psql's own --single-transaction would also commit a script that broke off.
                psql.stdin.write(f"{plan.after()} {then};\nCOMMIT;\n".encode())
            output.seek(0)
            return json.loads(output.read().splitlines()[-1])

    @property
    def _address(self) -> list[str]:
        return [*self.login, "--no-password", f"--dbname={self.name}"]

    @contextmanager
    def _running(
        self,
        command: list[str],
        failure: str,
        stdin: int | IO[bytes] = subprocess.DEVNULL,
        stdout: int | IO[bytes] = subprocess.DEVNULL,
    ) -> Iterator[subprocess.Popen[bytes]]:
        with ExitStack() as stack:
            environment = {**os.environ, "LC_ALL": "C.UTF-8", "PGCONNECT_TIMEOUT": "20", **self.environment}
            if self.ca_cert:
                trust = stack.enter_context(tempfile.NamedTemporaryFile("w", buffering=1))
                trust.write(f"{self.ca_cert}\n")
                environment["PGSSLROOTCERT"] = trust.name
            errors = stack.enter_context(tempfile.TemporaryFile())
            words = [*self.through, *command]
            try:
                process = subprocess.Popen(words, stdin=stdin, stdout=stdout, stderr=errors, env=environment, cwd="/")
            except FileNotFoundError:
                raise AgentError(f"{failure} the database {self.name}: {words[0]} is not installed.") from None
            try:
                yield process
            finally:
                for pipe in filter(None, (process.stdin, process.stdout)):
                    with suppress(BrokenPipeError):
                        pipe.close()
                process.wait()
            if process.returncode:
                errors.seek(0)
                lines = errors.read().decode(errors="replace").strip().splitlines()[-10:]
                raise AgentError("\n".join([f"{failure} the database {self.name}:", *lines]))


def _opening(script: IO[bytes]) -> Iterator[bytes]:
    """A dump's settings and schemas, up to the heading of its first other object."""
    for line in script:
        if line != _TOO_NEW:
            yield re.sub(rb"^CREATE SCHEMA ", b"CREATE SCHEMA IF NOT EXISTS ", line)
        if line.startswith((b"-- Name: ", b"-- Data for ")) and b"; Type: SCHEMA; " not in line:
            return
