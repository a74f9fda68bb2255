"""The agent's one way to PostgreSQL's own programs, on the host or in a container."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO

from lineage_agent.errors import AgentError

Stream = int | IO[bytes]
Running = AbstractContextManager[subprocess.Popen[bytes]]

_OPTIONS = ("-XAtqw", "-vON_ERROR_STOP=1", "-vVERBOSITY=terse")
_SESSION = "SET client_encoding = 'UTF8'; SET timezone = 'UTC'; SET jit = off; SET client_min_messages = error;"


@dataclass(frozen=True)
class Psql:
    """``command`` is the one that reaches the database. Values go in as psql's variables, which it quotes."""

    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)

    def run(self, script: str, failure: str, seconds: int, /, **values: object) -> list[str]:
        """The lines that the script prints. The server ends a statement after ``seconds``."""
        script = f"{_SESSION} SET statement_timeout = '{seconds}s';\n{script}"
        with self.session(failure, subprocess.PIPE, **values) as psql:
            output, _ = psql.communicate(script.encode(), 2 * seconds)
        return [line.decode() for line in output.splitlines()]

    def session(self, failure: str, stdout: Stream, /, **values: object) -> Running:
        """For a script or an answer that is too large to hold in memory."""
        variables = [f"--set={name}={value}" for name, value in values.items()]
        return running([*self.command, *_OPTIONS, *variables], self.environment, failure, subprocess.PIPE, stdout)


@contextmanager
def running(
    command: list[str], environment: Mapping[str, str], failure: str, stdin: Stream, stdout: Stream
) -> Iterator[subprocess.Popen[bytes]]:
    """If the program fails, the error has ``failure`` and then the program's last words."""
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "PGCONNECT_TIMEOUT": "20", **environment}
    with tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=errors, env=environment, cwd="/")
        except FileNotFoundError:
            raise AgentError(f"{failure}: {command[0]} is not installed. Run site.yml.") from None
        try:
            yield process
        except subprocess.TimeoutExpired as error:
            process.kill()
            raise AgentError(f"{failure}: no answer in {error.timeout:.0f} s.") from None
        finally:
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(BrokenPipeError):
                    pipe.close()
            process.wait()
        if process.returncode:
            errors.seek(0)
            lines = errors.read().decode(errors="replace").strip().splitlines()[-10:]
            raise AgentError(f"{failure}: " + ("\n".join(lines) or f"it ended with status {process.returncode}."))
