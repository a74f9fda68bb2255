"""The tracer as a child process: it asks its parent about the catalog. Each message is a line of JSON."""

import gc
import json
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

from lineage_agent.errors import AgentError
from lineage_agent.tracing.sql.model import Name, Session, Table, load

# The tracer stops by itself after this share of the time, and keeps what it has found.
_SOFT_LIMIT = 0.8
# A long task loses nothing by starting another, and should not keep this one in memory.
_IDLE_SECONDS = 10


class _ParentsCatalog:
    def session(self) -> Session:
        session: Session = load(Session, self._ask("session"))
        return session

    def tables(self, names: Sequence[Name]) -> Sequence[Table]:
        return list(load(list[Table], self._ask("tables", list(names))))

    def functions(self, names: Sequence[str]) -> Sequence[str]:
        return list(self._ask("functions", list(names)))

    def _ask(self, *question: Any) -> Any:
        print(json.dumps(question), flush=True)
        failed, answer = json.loads(sys.stdin.readline())
        if failed:
            raise AgentError("the parent has the reason")
        return answer


def main() -> None:
    # Collecting garbage takes a third of the time that sqlglot needs to load.
    gc.disable()
    import sqlglot.dialects.postgres  # noqa: F401

    from lineage_agent.tracing.sql.tracer import trace

    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_IDLE_SECONDS)
    while line := sys.stdin.readline().strip():
        texts, dialect, seconds, *options = json.loads(line)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        found = trace(texts, dialect, _ParentsCatalog(), after="before" not in options, seconds=seconds * _SOFT_LIMIT)
        signal.alarm(_IDLE_SECONDS)
        print(json.dumps(["done", found]), flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
