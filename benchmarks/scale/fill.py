"""Fills a Marquez: one day through its API, and the days before it as copies in SQL."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import requests

from benchmarks.scale import history, pipelines
from benchmarks.scale.marquez import Marquez
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.graph_rules.install import install
from sandbox.common import say

# The readers look back from now, so an older fill would give them little to read.
_KEEPS = timedelta(days=2)
_IDENTITY = "SELECT system_identifier || current_database() FROM pg_control_system()"


def fill(sizes: Sequence[tuple[Marquez, int]]) -> None:
    """Gives each Marquez that number of events, with the same last days. What an earlier fill left is used again."""
    held = {marquez: _days_held(marquez, events) for marquez, events in sizes}
    if len({marquez.value(_IDENTITY) for marquez in held}) < len(sizes):
        raise AgentError("--small and --large name the same database. Each needs its own.")
    ends = {_end(marquez) for marquez in held if held[marquez]} or {datetime.now(UTC).replace(microsecond=0)}
    if len(ends) > 1:
        raise AgentError("The two databases were filled apart, so their last weeks differ. Empty one of them.")
    end = ends.pop()
    if datetime.now(UTC) - end > _KEEPS:
        raise AgentError(f"The fill ends on {end:%Y-%m-%d}, over {_KEEPS.days} days ago. Start with empty databases.")
    for marquez, events in sizes:
        install(marquez.psql)
        if not held[marquez]:
            say(f"posting {pipelines.EVENTS:,} events to {marquez.url}")
            _post_day(marquez, end)
        if (have := held[marquez] or 1) < (days := events // pipelines.EVENTS):
            with marquez.connect() as database:
                history.extend(database, have, days, say)


def need_own(marquez: Marquez) -> None:
    """Refuses a database with jobs of anyone else, before anything is written."""
    if marquez.value("SELECT to_regclass('run_facets') IS NULL OR to_regclass('flyway_schema_history') IS NULL"):
        raise AgentError(f"The database given for {marquez.url} lacks the tables of a real Marquez.")
    if not marquez.value("SELECT rolsuper FROM pg_roles WHERE rolname = current_user"):
        raise AgentError(f"The database of {marquez.url} must be given with a superuser.")
    if marquez.value("SELECT EXISTS (SELECT FROM jobs WHERE namespace_name <> %s)", pipelines.NAMESPACE):
        raise AgentError(f"The database of {marquez.url} has jobs that are not the benchmark's. Give an empty one.")


def _days_held(marquez: Marquez, wanted: int) -> int:
    need_own(marquez)
    with marquez.connect() as database:
        history.remove_fresh_runs(database)
    events: int = marquez.value("SELECT count(*) FROM lineage_events")
    if events % pipelines.EVENTS or events > wanted:
        raise AgentError(
            f"The database of {marquez.url} has {events:,} events, which cannot grow to {wanted:,} by whole days of "
            f"{pipelines.EVENTS:,}. Give an empty one."
        )
    listed = marquez.get("/search?q=%25&filter=job&limit=1")["results"]
    if bool(listed) != bool(events):
        raise AgentError(_mismatch(marquez))
    return events // pipelines.EVENTS


def _end(marquez: Marquez) -> datetime:
    """The first DAG starts a day before the end."""
    first = pipelines.dag_run(0, datetime.now(UTC))[0]["run"]["runId"]
    start: datetime = marquez.value("SELECT min(event_time) FROM lineage_events WHERE run_uuid = %s", first)
    return start + timedelta(days=1)


def _post_day(marquez: Marquez, end: datetime) -> None:
    def send(dags: range) -> None:
        with requests.Session() as http:
            http.trust_env = False
            for event in (event for number in dags for event in pipelines.dag_run(number, end)):
                answer = http.post(f"{marquez.url}/api/v1/lineage", json=event, timeout=600)
                if answer.status_code != 201:
                    raise AgentError(f"{marquez.url} answered an event with {answer.status_code}: {answer.text}")

    send(range(1))
    if not marquez.value("SELECT count(*) FROM lineage_events"):
        raise AgentError(_mismatch(marquez))
    with ThreadPoolExecutor(pipelines.LANES) as pool:
        list(pool.map(send, (range(first, pipelines.DAGS, pipelines.LANES) for first in range(1, pipelines.LANES + 1))))


def _mismatch(marquez: Marquez) -> str:
    return f"The Marquez at {marquez.url} does not use the database that was given with it."
