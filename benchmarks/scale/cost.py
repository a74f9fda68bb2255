"""What a program costs: its time, and its memory together with that of the PostgreSQL processes that serve it."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.scale.marquez import Marquez
from lineage_agent.errors import AgentError

_SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Cost:
    seconds: float
    own_mib: float
    # None if PostgreSQL is on another machine.
    postgres_mib: float | None
    output: str

    @property
    def mib(self) -> float:
        return self.own_mib + (self.postgres_mib or 0)


def of_program(marquez: Marquez, program: str) -> Cost:
    """Runs one of programs.py. It waits for Marquez and PostgreSQL, so its time includes theirs."""
    backends = _Backends(marquez.value("SELECT current_user || ' ' || current_database()"))
    with tempfile.TemporaryFile("w+") as output, _monitor_config(marquez) as config, ThreadPoolExecutor(1) as pool:
        command = [sys.executable, "-m", "benchmarks.scale.programs", program, str(config)]
        start = time.monotonic()
        with subprocess.Popen(command, stdout=output) as process:
            ended = pool.submit(lambda: (process.wait(), time.monotonic()))
            own = 0.0
            while not wait([ended], _SAMPLE_SECONDS).done:
                # Unlike the figure from wait4, this one does not start at the size of the parent.
                own = max(own, _mib(str(process.pid), "VmHWM"))
                backends.sample()
        status, end = ended.result()
        if status:
            raise AgentError(f"The program {program} failed, so there is no figure.")
        output.seek(0)
        return Cost(end - start, own, backends.peak_mib, output.read())


class _Backends:
    """How far one database's server processes grow from now on, Marquez's included. They are found by their titles."""

    def __init__(self, user_and_database: str) -> None:
        self.peak_mib: float | None = None
        self._title = re.compile(rf"postgres: (.* )?({re.escape(user_and_database)} |parallel worker)")
        present = _processes()
        self._before = self._sizes(present)
        self._others = present - self._before.keys()

    def sample(self) -> None:
        if sizes := self._sizes(_processes() - self._others):
            grown = sum(max(size - self._before.get(pid, 0), 0) for pid, size in sizes.items())
            self.peak_mib = max(self.peak_mib or 0, grown)

    def _sizes(self, pids: set[str]) -> dict[str, float]:
        sizes = {}
        for pid in pids:
            with suppress(OSError):
                if self._title.match(Path(f"/proc/{pid}/cmdline").read_text(errors="replace")):
                    # Shared buffers are the server's, and have a fixed size.
                    sizes[pid] = _mib(pid, "RssAnon")
        return sizes


def _processes() -> set[str]:
    return set(filter(str.isdigit, os.listdir("/proc")))


def _mib(pid: str, field: str) -> float:
    with suppress(OSError):
        if found := re.search(rf"^{field}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE):
            return int(found[1]) / 1024
    return 0


@contextmanager
def _monitor_config(marquez: Marquez) -> Iterator[Path]:
    """That of a host with Marquez alone, which keeps the graph in Marquez's database."""
    with tempfile.TemporaryDirectory(prefix="lineage-benchmark-") as folder:
        config = {
            "host": "benchmark",
            "alerts": f"{folder}/alerts.json",
            "state_dir": folder,
            "marquez": {"folder": folder, "watched": True},
            "graph": {"access": {"url": marquez.database}, "kept_up": True},
            "activity": {"updated_hours": 72, "stale_hours": 96, "ignore": []},
        }
        Path(folder, "marquez.url").write_text(marquez.url)
        Path(folder, "alerts.json").write_text(json.dumps({"state_dir": f"{folder}/alerts"}))
        Path(folder, "monitor.json").write_text(json.dumps(config))
        yield Path(folder, "monitor.json")
