"""What a program costs in time, CPU time and memory, together with the PostgreSQL processes that serve it."""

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


@dataclass(frozen=True)
class Cost:
    seconds: float
    # With that of PostgreSQL's processes, as last sampled. Marquez's is left out.
    cpu_seconds: float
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
        start, cpu = time.monotonic(), _cpu_of_children()
        with subprocess.Popen(command, stdout=output) as process:
            ended = pool.submit(lambda: (process.wait(), time.monotonic()))
            own = 0.0
            while not wait([ended], _pause(time.monotonic() - start)).done:
                # Unlike the figure from wait4, this one does not start at the size of the parent.
                own = max(own, _mib(str(process.pid), "VmHWM"))
                backends.sample()
        status, end = ended.result()
        if status:
            raise AgentError(f"The program {program} failed, so there is no figure.")
        output.seek(0)
        return Cost(end - start, _cpu_of_children() - cpu + backends.cpu_seconds, own, backends.peak_mib, output.read())


class _Backends:
    """How far one database's server processes grow from now on, Marquez's included. They are found by their titles."""

    def __init__(self, user_and_database: str) -> None:
        self.peak_mib: float | None = None
        self._title = re.compile(rf"postgres: (.* )?({re.escape(user_and_database)} |parallel worker)")
        present = _processes()
        self._before = self._sizes(present)
        self._others = present - self._before.keys()
        self._cpu_before = {pid: _cpu(pid) for pid in self._before}
        self._cpu = dict(self._cpu_before)

    @property
    def cpu_seconds(self) -> float:
        return sum(self._cpu.values()) - sum(self._cpu_before.values())

    def sample(self) -> None:
        if sizes := self._sizes(_processes() - self._others):
            grown = sum(max(size - self._before.get(pid, 0), 0) for pid, size in sizes.items())
            self.peak_mib = max(self.peak_mib or 0, grown)
            self._cpu |= {pid: max(_cpu(pid), self._cpu.get(pid, 0)) for pid in sizes}

    def _sizes(self, pids: set[str]) -> dict[str, float]:
        sizes = {}
        for pid in pids:
            with suppress(OSError):
                if self._title.match(Path(f"/proc/{pid}/cmdline").read_text(errors="replace")):
                    # Shared buffers are the server's, and have a fixed size.
                    sizes[pid] = _mib(pid, "RssAnon")
        return sizes


def _pause(elapsed: float) -> float:
    """Between two samples, which would otherwise take much from a long run."""
    return min(max(0.05, elapsed / 200), 1)


def _processes() -> set[str]:
    return set(filter(str.isdigit, os.listdir("/proc")))


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _cpu(pid: str) -> float:
    with suppress(OSError):
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
    return 0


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
