"""Measure the relay and the transport, each as a ratio within this run. Exits with 1 if one misses its target.

The two sides of a ratio take turns, and the figure is the median of the rounds' ratios, so that a
noisy machine slows both alike. The events are real Airflow events with fresh run ids.
"""

import argparse
import http.client
import itertools
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent / "src"
sys.path.insert(0, str(SOURCE))

from lineage_agent.base.web import Endpoint  # noqa: E402
from lineage_agent.delivery.spool import names  # noqa: E402
from lineage_agent.delivery.spool.layout import LEDGER, QUEUE, Spool  # noqa: E402
from lineage_agent.delivery.spool.ledger import Ledger  # noqa: E402

SAMPLE = HERE.parents[1] / "tests" / "data" / "airflow-events.jsonl"
SMALL_BACKLOG, LARGE_BACKLOG = 10_000, 100_000

Pair = tuple[float, float]


def events(count: int) -> Iterator[bytes]:
    sample = SAMPLE.read_text()
    run_ids = {json.loads(line)["run"]["runId"] for line in sample.splitlines()}

    def fresh() -> list[bytes]:
        text = sample
        for run_id in run_ids:
            text = text.replace(run_id, str(uuid.uuid4()))
        return text.encode().splitlines()

    return itertools.islice(itertools.chain.from_iterable(iter(fresh, None)), count)


@contextmanager
def backlog(count: int) -> Iterator[Path]:
    """A spool whose files are on disk, as producers leave them, but with one sync for all."""
    with tempfile.TemporaryDirectory(prefix="lineage-benchmark-") as folder:
        with Spool(folder) as spool:
            spool.folder(QUEUE)
        for body in events(count):
            file = Path(folder, QUEUE, names.new(time.time_ns(), len(body)))
            file.write_bytes(body)
            file.chmod(0o660)
        os.sync()
        yield Path(folder)


@contextmanager
def python(*arguments: str) -> Iterator["subprocess.Popen[bytes]"]:
    environment = os.environ | {"PYTHONPATH": str(SOURCE)}
    with subprocess.Popen(
        [sys.executable, *arguments], env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


class PausedRelay:
    """A real relay process that runs only while it is being timed."""

    def __init__(self, stack: ExitStack, count: int, url: str) -> None:
        path = stack.enter_context(backlog(count))
        self._spool = stack.enter_context(Spool(path))
        options = (f"--spool={path}", "--listen=127.0.0.1:0", f"--url={url}", f"--max-bytes={2**32}")
        self._process = stack.enter_context(python("-m", "lineage_agent", "relay", *options))
        self._left = count
        deadline = time.monotonic() + 60
        while not (path / "relay.json").exists():
            self._check(deadline)
            time.sleep(0.001)
        self._process.send_signal(signal.SIGSTOP)

    def seconds_per_event(self, count: int) -> float:
        before = self._delivered()
        target = min(before + count, self._left)
        deadline = time.monotonic() + 60 + count
        start = time.perf_counter()
        self._process.send_signal(signal.SIGCONT)
        while self._delivered() < target:
            self._check(deadline)
            time.sleep(0.005)
        self._process.send_signal(signal.SIGSTOP)
        return (time.perf_counter() - start) / (self._delivered() - before)

    def peak_megabytes(self) -> float:
        (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self._process.pid}/status").read_text())
        return int(kilobytes) / 1024

    def _delivered(self) -> int:
        # Without the lock, which a paused relay may be holding.
        return Ledger.decode(self._spool.top.read(LEDGER, 4096)).delivered

    def _check(self, deadline: float) -> None:
        if self._process.poll() is not None or time.monotonic() > deadline:
            sys.exit("The relay stopped delivering. Check that the backend is up.")


def bare_loop(url: str, count: int) -> float:
    endpoint, bodies = Endpoint.parse(url), list(events(count))
    kind = http.client.HTTPSConnection if endpoint.scheme == "https" else http.client.HTTPConnection
    with closing(kind(endpoint.host, endpoint.port)) as connection:
        start = time.perf_counter()
        for body in bodies:
            connection.request("POST", endpoint.target, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            response.read()
            if response.status != 201:
                sys.exit(f"{url} answered {response.status}.")
        return (time.perf_counter() - start) / count


def take_turns(rounds: int, first: Callable[[], float], second: Callable[[], float]) -> list[Pair]:
    pairs = []
    for number in range(rounds):
        if number % 2:
            later = second()
            pairs.append((first(), later))
        else:
            pairs.append((first(), second()))
    return pairs


def drain(url: str, rounds: int, count: int) -> list[Pair]:
    """Events a second: the relay, and a keep-alive POST loop that has the events in memory."""
    bare_loop(url, count * 3)
    with ExitStack() as stack:
        relay = PausedRelay(stack, (rounds + 2) * count + 1000, url)
        return take_turns(rounds, lambda: 1 / relay.seconds_per_event(count), lambda: 1 / bare_loop(url, count))


def growth(url: str) -> tuple[list[Pair], list[Pair]]:
    """Time for an event and peak memory. One large backlog takes equal turns with ten small ones in succession."""
    turns, count = [], SMALL_BACKLOG * 24 // 100
    with ExitStack() as outer:
        large = PausedRelay(outer, LARGE_BACKLOG, url)
        for _ in range(LARGE_BACKLOG // SMALL_BACKLOG):
            with ExitStack() as inner:
                small = PausedRelay(inner, SMALL_BACKLOG, url)
                turns += take_turns(4, partial(large.seconds_per_event, count), partial(small.seconds_per_event, count))
                memory = large.peak_megabytes(), small.peak_megabytes()
    # The mean, because a median would hide the turns in which the queue is listed.
    times = statistics.mean(pair[0] for pair in turns) * 1000, statistics.mean(pair[1] for pair in turns) * 1000
    return [times], [memory]


def emit(url: str, rounds: int) -> tuple[list[Pair], list[Pair]]:
    """Milliseconds for one event in a forked process, which is how an Airflow task emits."""
    from openlineage.client.transport.http import HttpConfig, HttpTransport

    from lineage_agent.transport import SpoolConfig, SpoolTransport

    samples = [json.loads(body) for body in events(10)]

    def forked(transport: HttpTransport | SpoolTransport) -> Callable[[], float]:
        def measure() -> float:
            start = time.perf_counter()
            for event in samples:
                if not (pid := os.fork()):
                    transport.emit(event)
                    os._exit(0)
                if os.waitpid(pid, 0)[1]:
                    sys.exit("A transport failed.")
            return (time.perf_counter() - start) / len(samples) * 1000

        return measure

    with backlog(0) as empty, backlog(LARGE_BACKLOG) as full:
        spooled, behind = (forked(SpoolTransport(SpoolConfig([str(path)]))) for path in (empty, full))
        stock = forked(HttpTransport(HttpConfig(url=url)))
        return take_turns(rounds, behind, stock), take_turns(rounds, behind, spooled)


def report(title: str, unit: str, pairs: list[Pair], low: float = 0, high: float | None = None) -> bool:
    ratios = sorted(first / second for first, second in pairs)
    ratio = statistics.median(ratios)
    met = ratio >= low and (high is None or ratio <= high)
    sides = " against ".join(f"{statistics.median(side):.4g}" for side in zip(*pairs, strict=True))
    spread = f"; rounds {ratios[0]:.2f} to {ratios[-1]:.2f}" if len(ratios) > 1 else ""
    target = f", target {f'>= {low}' if low else f'<= {high}'}: {'met' if met else 'MISSED'}" if low or high else ""
    print(f"{title}: {ratio:.2f}{target} ({sides} {unit}{spread})", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--marquez", metavar="URL", help="a Marquez that may be filled with test events")
    parser.add_argument("--only", choices=["drain", "growth", "emit", "marquez"])
    parser.add_argument("--rounds", type=int, default=15)
    args = parser.parse_args()
    if args.only == "marquez" and not args.marquez:
        parser.error("--only marquez needs --marquez URL")
    met = []
    with python(str(HERE / "instant_backend.py")) as backend:
        assert backend.stdout
        url = f"http://127.0.0.1:{int(backend.stdout.readline())}"
        if args.only in (None, "drain"):
            met.append(report("Drain / bare loop, instant backend", "events/s", drain(url, args.rounds, 1000), 0.5))
        if args.only in (None, "marquez") and args.marquez:
            met.append(report("Drain / bare loop, Marquez", "events/s", drain(args.marquez, args.rounds, 40), 0.9))
        if args.only in (None, "growth"):
            times, memory = growth(url)
            met.append(report("Time for an event, backlog 100,000 / 10,000", "ms", times, high=1.5))
            met.append(report("Peak memory, backlog 100,000 / 10,000", "MiB", memory, high=1.5))
        if args.only in (None, "emit"):
            stock, empty = emit(url, args.rounds)
            met.append(report("Emit, backlog 100,000 / stock HTTP to an instant backend", "ms", stock, high=1))
            report("Emit, backlog 100,000 / empty spool", "ms", empty)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
