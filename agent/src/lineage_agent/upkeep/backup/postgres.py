"""Dumps and replaces one database through PostgreSQL's own programs, on the host or in a container."""

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from lineage_agent.base.psql import Psql, Running, Stream, running
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup.replacement import OURS, after, before

# A migration holds this lock, also one that a killed play left running.
_AWAIT_MIGRATION = "SELECT pg_advisory_xact_lock(hashtext('lineage_stack_state'));"
# The graph builds itself again.
_WITHOUT_GRAPH = "--exclude-schema=lineage_graph"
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
        with self._psql("Cannot read", subprocess.PIPE) as psql:
            output, _ = psql.communicate(f"SELECT coalesce(to_jsonb(({query})), 'null');".encode())
        return json.loads(output)

    def export(self, query: str, file: IO[bytes]) -> None:
        """Writes each row as a line, however many there are."""
        with self._psql("Cannot read", file, FETCH_COUNT=100) as psql:
            psql.communicate(f"SET client_encoding = UTF8;\n{query};".encode())

    def tables(self) -> set[str]:
        names = f"SELECT array_agg(relname) FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE {OURS}"
        return set(self.ask(f"{names} AND relkind IN ('r', 'p')") or ())

    def server_version(self) -> int:
        return int(self.ask("current_setting('server_version_num')")) // 10000

    def client_version(self) -> int:
        with self._running(["pg_dump", "--version"], "Cannot dump") as process:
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
        command = ["pg_dump", "--format=custom", "--lock-wait-timeout=10min", _WITHOUT_GRAPH, *self._address]
        with path.open("wb") as file, self._running(command, "Cannot dump", stdout=file):
            pass

    def replace(self, path: Path, then: str = "SELECT 'null'") -> Any:
        """Swaps the content for the dump's in one transaction. That ends with ``then``, whose JSON is returned."""
        convert = ["pg_restore", "--no-owner", "--no-comments", "--no-tablespaces", "--file=-"]
        failure = "Nothing was changed. Cannot load the dump into"
        with path.open("rb") as file, self._running([*convert, "--schema-only"], failure, file) as text:
            definitions = text.communicate()[0].decode(errors="replace")
        with path.open("rb") as file, tempfile.TemporaryFile() as output:
            # A broken pipe means that psql has ended, and it says why.
            with self._psql(failure, output) as psql, suppress(BrokenPipeError):
                assert psql.stdin
                psql.stdin.write(f"BEGIN; {_AWAIT_MIGRATION} {before(definitions, self.owner)}".encode())
                with self._running([*convert, "--no-privileges"], failure, file) as script:
                    assert script.stdout
                    psql.stdin.writelines(_opening(script.stdout))
                    shutil.copyfileobj(script.stdout, psql.stdin)
                # psql's own --single-transaction would also commit a script that broke off.
                psql.stdin.write(f"{after(definitions, self.owner)} {then};\nCOMMIT;\n".encode())
            output.seek(0)
            return json.loads(output.read().splitlines()[-1])

    @property
    def _address(self) -> list[str]:
        return [*self.login, "--no-password", f"--dbname={self.name}"]

    @cached_property
    def _trust(self) -> IO[str]:
        """libpq takes a CA only from a file. This one goes when the object does."""
        file = tempfile.NamedTemporaryFile("w")  # noqa: SIM115
        print(self.ca_cert, file=file, flush=True)
        return file

    @property
    def _environment(self) -> dict[str, str]:
        return self.environment | ({"PGSSLROOTCERT": self._trust.name} if self.ca_cert else {})

    def _psql(self, failure: str, stdout: Stream, **values: object) -> Running:
        psql = Psql([*self.through, "psql", *self._address], self._environment)
        return psql.session(f"{failure} the database {self.name}", stdout, **values)

    def _running(
        self, command: list[str], failure: str, stdin: Stream = subprocess.DEVNULL, stdout: Stream = subprocess.PIPE
    ) -> Running:
        failure = f"{failure} the database {self.name}"
        return running([*self.through, *command], self._environment, failure, stdin, stdout)


def _opening(script: IO[bytes]) -> Iterator[bytes]:
    """A dump's settings and schemas, up to the heading of its first other object."""
    for line in script:
        if line != _TOO_NEW:
            yield re.sub(rb"^CREATE SCHEMA ", b"CREATE SCHEMA IF NOT EXISTS ", line)
        if line.startswith((b"-- Name: ", b"-- Data for ")) and b"; Type: SCHEMA; " not in line:
            return
