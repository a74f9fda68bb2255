"""The rows about the graph and its readers."""

import time
from collections.abc import Callable, Mapping
from statistics import median

from benchmarks.scale import cost, history, pipelines
from benchmarks.scale.cost import Cost
from benchmarks.scale.marquez import Marquez
from benchmarks.scale.table import Row
from lineage_agent.errors import AgentError
from sandbox.common import say

Filled = Mapping[str, Marquez]

EVENTS = {"small": 100_000, "large": 1_000_000}
_TURNS = 3
_PAGE = 20
_PAGE_SECONDS = 3600
_AGAINST = "at {large:,} events against {small:,}".format_map(EVENTS)


def roles(rows: list[str]) -> list[str]:
    """Which of the two Marquezes these rows need."""
    return [] if not rows else ["small"] if rows == ["jobs"] else list(EVENTS)


def build(filled: Filled) -> list[Row]:
    costs = {}
    for role, events in EVENTS.items():
        say(f"building the graph of {events:,} events")
        costs[role] = _run(filled[role], "build", events // 2)

    def row(what: str, of: Callable[[Cost], float]) -> Row:
        large, small = (of(costs[role]) / EVENTS[role] * 1000 for role in ("large", "small"))
        measure = f"Building the graph, for each event, {_AGAINST}: {what}"
        return Row(measure, "at most", 1.5, large / small, f"{large:.2f} and {small:.2f} ms")

    return [row("time", lambda one: one.seconds), row("CPU time", lambda one: one.cpu_seconds)]


def monitor(filled: Filled) -> list[Row]:
    """Each round finds a DAG run that is new to it."""

    def one_round(marquez: Marquez, turn: int) -> Cost:
        with marquez.connect() as database:
            history.add_fresh_run(database, turn)
        return _run(marquez, "monitor", pipelines.JOBS)

    try:
        return _in_turns("A monitor's round", filled, one_round)
    finally:
        for marquez in filled.values():
            with marquez.connect() as database:
                history.remove_fresh_runs(database)


def report(filled: Filled) -> list[Row]:
    return _in_turns("A report of the same week", filled, lambda marquez, _: _run(marquez, "report", pipelines.JOBS))


def jobs(filled: Filled) -> list[Row]:
    """Marquez makes one slow query for each job, so its whole list would take hours. One page is a lower bound."""
    marquez = filled["small"]
    _run(marquez, "update", EVENTS["small"] // 2)
    ours = median(_run(marquez, "jobs", pipelines.JOBS).seconds for _ in range(_TURNS))
    start = time.monotonic()
    page = marquez.get(f"/jobs?limit={_PAGE}", _PAGE_SECONDS)["jobs"]
    theirs = time.monotonic() - start
    if sum(bool(job["latestRun"]) for job in page) != _PAGE:
        raise AgentError(f"{marquez.url} did not list {_PAGE} jobs with their runs, so there is no figure.")
    measure = f"Our list of all {pipelines.JOBS:,} jobs with their latest runs, against the first {_PAGE} of `/jobs`"
    return [Row(measure, "at most", 0.02, ours / theirs, f"{ours:.1f} and {theirs:.0f} s")]


ROWS: dict[str, Callable[[Filled], list[Row]]] = {"build": build, "monitor": monitor, "report": report, "jobs": jobs}


def _in_turns(name: str, filled: Filled, measure: Callable[[Marquez, int], Cost]) -> list[Row]:
    for role, events in EVENTS.items():
        _run(filled[role], "update", events // 2)
    costs: dict[str, list[Cost]] = {role: [] for role in EVENTS}
    for turn in range(_TURNS):
        for role in sorted(EVENTS, reverse=bool(turn % 2)):
            costs[role].append(measure(filled[role], turn))

    def row(what: str, unit: str, of: Callable[[Cost], float]) -> Row:
        large, small = (median(map(of, costs[role])) for role in ("large", "small"))
        return Row(f"{name}, {_AGAINST}: {what}", "at most", 1.5, large / small, f"{large:.3g} and {small:.3g} {unit}")

    seen = all(one.postgres_mib is not None for side in costs.values() for one in side)
    note = "" if seen else " without PostgreSQL's"
    return [
        row("time", "s", lambda one: one.seconds),
        row(f"CPU time{note}", "s", lambda one: one.cpu_seconds),
        row(f"peak memory{note}", "MiB", lambda one: one.mib),
    ]


def _run(marquez: Marquez, program: str, expected: int) -> Cost:
    found = cost.of_program(marquez, program)
    if int(found.output) != expected:
        raise AgentError(f"The {program} counted {int(found.output):,} and not {expected:,}, so there is no figure.")
    return found
