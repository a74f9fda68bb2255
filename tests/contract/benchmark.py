"""What the graph's rules and the relay's completions cost, as ratios in one run.

SANDBOX_MARQUEZ_IMAGE=marquezproject/marquez:0.51.1 PYTHONPATH=agent/src python -m tests.contract.benchmark
"""

import json
import time
from collections.abc import Callable
from statistics import median
from typing import Any

from lineage_agent.base.events import parse
from lineage_agent.base.psql import Psql
from lineage_agent.delivery.relay.rewrite import REPAIRS, Rewriter
from lineage_agent.upkeep.graph_rules.install import install
from sandbox.images import marquez_images

from .pipeline import Pipeline, instance
from .stack import Stack

Run = list[dict[str, Any]]


def copy(pipeline: Pipeline, number: int, width: int, suffix: str = "", index: int | None = None) -> Run:
    names = [f"c{n}" for n in range(width)]
    source = pipeline.table(f"src{suffix}", " ".join(names))
    target = pipeline.table(f"dst{suffix}", " ".join(names), **{name: f"src{suffix}.{name}" for name in names})
    place = instance(str(number) if index is None else "one", index)
    return pipeline.run(number / 1000, [source], [target], code="v1", **place)


TURNS = 11
# Each with the number of runs that come before the measured ones.
CASES: dict[str, tuple[int, Callable[[Pipeline, int], Run]]] = {
    "10 columns": (20, lambda pipeline, n: copy(pipeline, n, 10)),
    "100 columns": (2, lambda pipeline, n: copy(pipeline, n, 100)),
    "after 250 mapped instances": (250, lambda pipeline, n: copy(pipeline, n, 2, str(n), n)),
}


def switch(marquez: Stack, state: str) -> None:
    found = marquez.sql("SELECT tgrelid::regclass, tgname FROM pg_trigger WHERE starts_with(tgname, 'lineage_stack_')")
    marquez.sql("; ".join(f"ALTER TABLE {table} {state} TRIGGER {name}" for table, name in found))


def timed(pipeline: Pipeline, run: Run) -> tuple[float, float]:
    """The seconds in the relay, and in Marquez."""
    events = [parse(json.dumps(sent).encode()) for sent in run]
    started = time.perf_counter()
    for event in events:
        Rewriter(repairs=REPAIRS["marquez"]).apply(event)
    rewritten = time.perf_counter()
    pipeline.marquez.store(*(event.body for event in events))
    return rewritten - started, time.perf_counter() - rewritten


def ratios(marquez: Stack, name: str, before: int, build: Callable[[Pipeline, int], Run]) -> tuple[float, float]:
    """The sides take short turns, so that other load meets both. A turn's first run plans its queries anew."""
    bare, ruled = Pipeline(marquez, f"bare-{name}"), Pipeline(marquez, f"ruled-{name}")
    ruled.send(*(build(ruled, n)[1:] for n in range(before)))
    turns = []
    for first in range(before, before + 2 * TURNS, 2):
        seconds = []
        for pipeline, state in ((bare, "DISABLE"), (ruled, "ENABLE")):
            switch(marquez, state)
            pipeline.send(build(pipeline, first))
            seconds.append(timed(pipeline, build(pipeline, first + 1)))
        (relay, alone), (_, with_rules) = seconds
        turns.append((with_rules / alone, relay / alone))
    return median(turn[0] for turn in turns), median(turn[1] for turn in turns)


def main() -> None:
    marquez = Stack(marquez_images())
    try:
        marquez.start()
        install(Psql(marquez.psql))
        print(f"Against the time in which {marquez.images.marquez} alone stores a run:")
        for number, (name, case) in enumerate(CASES.items()):
            rules, relay = ratios(marquez, str(number), *case)
            print(f"  {name}: {rules:.2f} with the rules; {relay:.3f} for the relay's masking and repairs", flush=True)
    finally:
        marquez.remove()


if __name__ == "__main__":
    main()
