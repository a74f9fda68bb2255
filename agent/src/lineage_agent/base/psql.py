"""Runs SQL on Marquez's database through psql, on the host or in the database's container."""

import os
import subprocess
from dataclasses import dataclass, field

from lineage_agent.errors import AgentError

_SESSION = "SET client_encoding = 'UTF8'; SET timezone = 'UTC'; SET jit = off; SET client_min_messages = error;"


@dataclass(frozen=True)
class MarquezSql:
    """``psql`` is the command that reaches it. Values go in as psql's variables, which it quotes."""

    psql: list[str]
    environment: dict[str, str] = field(default_factory=dict, repr=False)

    def run(self, script: str, failure: str, seconds: int, /, **values: object) -> list[str]:
        """The lines that the script prints. The server ends a statement after ``seconds``."""
        variables = [f"--set={name}={value}" for name, value in values.items()]
        try:
            done = subprocess.run(
                [*self.psql, "-XAtqw", "--set=ON_ERROR_STOP=1", *variables],
                input=f"{_SESSION} SET statement_timeout = '{seconds}s';\n{script}".encode(),
                env=os.environ | self.environment,
                capture_output=True,
                timeout=2 * seconds,
            )
        except FileNotFoundError:
            raise AgentError(f"{self.psql[0]} is not installed. Run site.yml.") from None
        except subprocess.TimeoutExpired:
            raise AgentError(f"Marquez's database did not answer in {2 * seconds} s.") from None
        if done.returncode:
            raise AgentError(f"{failure}: {done.stderr.decode(errors='replace').strip()}")
        return [line.decode() for line in done.stdout.splitlines()]
