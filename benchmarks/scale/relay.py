"""The relay's four measures, on real relay processes. The events are those of a real DAG run, under other names.

Alone: python -m benchmarks.scale.relay [--marquez URL] [MEASURE ...]
"""

import argparse
import http.client
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.scale.table import Row, markdown
from sandbox.common import ROOT

SOURCE = ROOT / "agent" / "src"
sys.path.insert(0, str(SOURCE))

from lineage_agent.base.web import LINEAGE_PATH  # noqa: E402
from lineage_agent.delivery.spool.layout import Spool  # noqa: E402
from lineage_agent.delivery.spool.ledger import Ledger  # noqa: E402
from lineage_agent.spool.writer import write_event  # noqa: E402

PIPELINES = 50
ROUNDS = 3
SLOW_SECONDS = 0.05
BACKLOG = 10_000
BAD_EVENTS = 300

_DAG_RUN = (ROOT / "tests" / "data" / "airflow-events.jsonl").read_text().splitlines()[:6]
_PATIENCE = 600


def dag_run(dag: str, namespace: str) -> list[bytes]:
    """Six events. Each DAG has three tables of its own, and all read the table of customers."""
    text = "\n".join(_DAG_RUN).replace('"demo"', f'"{namespace}"').replace("warehouse.example.com", namespace)
    for name in ("orders", "customer_metrics", "customer_summary"):
        text = text.replace(name, f"{dag}_{name}")
    for run in set(re.findall(r'"runId": ?"([^"]+)"', text)):
        text = text.replace(run, str(uuid.uuid4()))
    return text.encode().splitlines()


def pipelines(count: int, namespace: str = "bench") -> list[bytes]:
    """The DAGs run at the same time, again and again."""

    def turn() -> Iterator[bytes]:
        runs = [dag_run(f"dag{number}", namespace) for number in range(PIPELINES)]
        return itertools.chain.from_iterable(zip(*runs, strict=True))

    return list(itertools.islice(itertools.chain.from_iterable(iter(turn, None)), count))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "_Backend"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(self.server.seconds)
        self.server.posts.append((time.monotonic(), b"fresh_" in body))
        self.send_response(500 if b"bad_" in body else 201)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_: object) -> None:
        pass


class _Backend(ThreadingHTTPServer):
    """Takes a fixed time for a post, and answers 500 to the events of a DAG named bad."""

    request_queue_size = 128

    def __init__(self, seconds: float) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.seconds = seconds
        self.posts: list[tuple[float, bool]] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()


@contextmanager
def _spool(events: Sequence[bytes]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="lineage-benchmark-") as folder:
        for body in events:
            write_event(folder, body)
        yield Path(folder)


@contextmanager
def _relay(spool: Path, url: str) -> Iterator[None]:
    """Entered once the relay has started, and before it has read its backlog."""
    (spool / "relay.json").unlink(missing_ok=True)
    command = [sys.executable, "-m", "lineage_agent", "relay", f"--spool={spool}", f"--url={url}"]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(SOURCE)}, stderr=subprocess.DEVNULL) as process:
        try:
            _wait(lambda: (spool / "relay.json").exists() or process.poll() is not None)
            if process.returncode is not None:
                raise SystemExit(f"The relay did not start: {' '.join(command)}")
            yield
        finally:
            process.terminate()


def _wait(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("The relay stopped delivering, so there is no figure.")
        time.sleep(0.02)


def _counts(path: Path) -> Ledger:
    with Spool(path) as spool:
        return spool.read_ledger()


def _relay_rate(url: str, events: Sequence[bytes]) -> float:
    with _spool(events) as spool, _relay(spool, url):
        began = time.monotonic()
        _wait(lambda: _counts(spool).delivered == len(events))
        return len(events) / (time.monotonic() - began)


def _loop_rate(url: str, events: Sequence[bytes]) -> float:
    with closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
        began = time.monotonic()
        for body in events:
            connection.request("POST", LINEAGE_PATH, body, {"Content-Type": "application/json"})
            with connection.getresponse() as response:
                if response.status != 201:
                    raise SystemExit(f"{url} answered {response.status}: {response.read()!r}")
                response.read()
        return len(events) / (time.monotonic() - began)


def _drain(measure: str, target: float, url: str, count: int, loop_count: int) -> Row:
    """A new relay in each round, so the time in which it finds its pace counts."""
    sides = [(_relay_rate, count), (_loop_rate, loop_count)]
    rates: dict[object, list[float]] = {_relay_rate: [], _loop_rate: []}
    for turn in range(ROUNDS):
        for rate, events in sides[:: -1 if turn % 2 else 1]:
            rates[rate].append(rate(url, pipelines(events, f"bench-{uuid.uuid4().hex[:8]}")))
    ours, theirs = rates.values()
    ratios = sorted(relay / loop for relay, loop in zip(ours, theirs, strict=True))
    found = f"{statistics.median(ours):.0f} and {statistics.median(theirs):.0f} events a second"
    return Row(
        measure,
        "at least",
        target,
        statistics.median(ratios),
        f"{found}; rounds from {ratios[0]:.2f} to {ratios[-1]:.2f}",
    )


def drain(marquez: Callable[[], str]) -> Row:
    url = marquez()
    _relay_rate(url, pipelines(1200, f"warm-{uuid.uuid4().hex[:8]}"))  # A JVM is slow at first.
    return _drain(f"Draining {PIPELINES} pipelines into Marquez, against one bare POST loop", 1.5, url, 600, 600)


def drain_slow(_: Callable[[], str]) -> Row:
    with _Backend(SLOW_SECONDS) as backend:
        return _drain("The same into a backend that takes 50 ms for each post", 4, backend.url, 1200, 60)


def _delay(spool: Path) -> float:
    """Of an ordinary event that is written as the relay starts, which is the worst moment."""
    with _Backend(SLOW_SECONDS) as backend, _relay(spool, backend.url):
        began = time.monotonic()
        write_event(spool, dag_run(f"fresh_{uuid.uuid4().hex[:8]}", "bench")[1])
        _wait(lambda: any(is_fresh for _, is_fresh in backend.posts))
        return next(at for at, is_fresh in backend.posts if is_fresh) - began


def fresh(_: Callable[[], str]) -> Row:
    behind, alone = [], []
    with _spool(pipelines(BACKLOG)) as full, _spool([]) as empty:
        for _turn in range(ROUNDS):
            delivered = _counts(full).delivered
            behind.append(_delay(full))
            alone.append(_delay(empty))
            for body in pipelines(_counts(full).delivered - delivered):
                write_event(full, body)
    delays = statistics.median(behind), statistics.median(alone)
    measure = f"A fresh event's delay behind {BACKLOG:,} waiting ones, against none"
    return Row(measure, "at most", 5, delays[0] - delays[1], "{:.2f} and {:.2f} s".format(*delays), " s more")


def set_aside(_: Callable[[], str]) -> Row:
    """As many good events are mixed in. Every post counts, but for one of each good event."""
    bad = [dag_run(f"bad_{number % PIPELINES}", "bench")[0] for number in range(BAD_EVENTS)]
    events = list(itertools.chain.from_iterable(zip(bad, pipelines(BAD_EVENTS), strict=True)))
    with _Backend(0.005) as backend, _spool(events) as spool, _relay(spool, backend.url):
        began = time.monotonic()
        _wait(lambda: (counts := _counts(spool)).delivered + counts.set_aside == len(events))
        seconds, posts = time.monotonic() - began, len(backend.posts) - BAD_EVENTS
        if (aside := {path.read_bytes() for path in spool.glob("set-aside/*.json")}) != set(bad):
            raise SystemExit(
                f"The wrong events were set aside: {[json.loads(body)['job'] for body in aside ^ set(bad)]}"
            )
    measure = f"Posts for each event that is set aside, with {BAD_EVENTS} of them"
    return Row(measure, "at most", 15, posts / BAD_EVENTS, f"{posts:,} posts in {seconds:.0f} s")


# Each is given a function that returns the URL of a real Marquez.
ROWS: dict[str, Callable[[Callable[[], str]], Row]] = {
    "drain": drain,
    "drain-slow": drain_slow,
    "fresh": fresh,
    "set-aside": set_aside,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"any of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--marquez", metavar="URL", help="a Marquez on http:// that may be filled with test events")
    args = parser.parse_args()
    chosen = args.measures or list(ROWS)
    if unknown := set(chosen) - set(ROWS):
        parser.error(f"{', '.join(sorted(unknown))} is no measure. Choose from {', '.join(ROWS)}.")
    if "drain" in chosen and not args.marquez:
        parser.error("drain needs --marquez URL")
    rows = [ROWS[name](lambda: args.marquez) for name in chosen]
    print(markdown(rows))
    return int(not all(row.met for row in rows))


if __name__ == "__main__":
    sys.exit(main())
