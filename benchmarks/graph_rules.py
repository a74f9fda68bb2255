"""What the graph's rules and the relay's completions cost, as ratios in one run.

SANDBOX_MARQUEZ_IMAGE=marquezproject/marquez:0.51.1 PYTHONPATH=agent/src python -m benchmarks.graph_rules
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
from tests.contract.pipeline import Pipeline, instance
from tests.contract.stack import Stack

Run = list[dict[str, Any]]


def copy(pipeline: Pipeline, number: int, width: int, suffix: str = "", index: int | None = None) -> Run:
    names = [f"c{n}" for n in range(width)]
    source = pipeline.table(f"src{suffix}", " ".join(names))
    target = pipeline.table(f"dst{suffix}", " ".join(names), **{name: f"src{suffix}.{name}" for name in names})
    place = instance(str(number) if index is None else "one", index)
    return pipeline.run(number / 1000, [source], [target], code="v1", **place)


# Each has its runs, and how many of the last of them are measured.
CASES: dict[str, tuple[int, int, Callable[[Pipeline, int], Run]]] = {
    "10 columns": (50, 30, lambda pipeline, n: copy(pipeline, n, 10)),
    "100 columns": (12, 10, lambda pipeline, n: copy(pipeline, n, 100)),
    "the last of 250 mapped instances": (250, 30, lambda pipeline, n: copy(pipeline, n, 2, str(n), n)),
}


def switch(marquez: Stack, state: str) -> None:
    found = marquez.sql("SELECT tgrelid::regclass, tgname FROM pg_trigger WHERE starts_with(tgname, 'lineage_stack_')")
    marquez.sql("; ".join(f"ALTER TABLE {table} {state} TRIGGER {name}" for table, name in found))


def ratios(marquez: Stack, number: int, runs: int, measured: int, build: Callable[[Pipeline, int], Run]) -> list[float]:
    """The sides take turns of five runs, so that other load on the machine meets both."""
    seconds: dict[str, list[float]] = {"DISABLE": [], "ENABLE": [], "relay": []}
    for first in range(0, runs, 5):
        for state in ("DISABLE", "ENABLE") if first + 5 > runs - measured or first == 0 else ("ENABLE",):
            switch(marquez, state)
            for n in range(first, min(first + 5, runs)):
                events = [parse(json.dumps(sent).encode()) for sent in build(Pipeline(marquez, f"{state}{number}"), n)]
                started = time.perf_counter()
                for event in events:
                    Rewriter(repairs=REPAIRS["marquez"]).apply(event)
                rewritten = time.perf_counter()
                marquez.store(*(event.body for event in events))
                seconds[state].append(time.perf_counter() - rewritten)
                seconds["relay"].append(rewritten - started)
    bare, ruled, relay = (median(values[-measured:]) for values in seconds.values())
    return [ruled / bare, relay / bare]


def main() -> None:
    marquez = Stack(marquez_images())
    try:
        marquez.start()
        install(Psql(marquez.psql))
        print(f"Against the time in which {marquez.images.marquez} alone stores a run:")
        for number, (name, case) in enumerate(CASES.items()):
            rules, relay = ratios(marquez, number, *case)
            print(f"  {name}: {rules:.2f} with the rules; {relay:.3f} for the relay's masking and repairs", flush=True)
    finally:
        marquez.remove()


if __name__ == "__main__":
    main()
