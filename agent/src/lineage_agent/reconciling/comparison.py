"""Joins the ledger's entries for one DAG run with Airflow's rows."""

from collections.abc import Iterator
from datetime import datetime

from lineage_agent.base.events import Json, mapping, text
from lineage_agent.reconciling import ends, ids, outcomes
from lineage_agent.reconciling.ledger import KEEP_SECONDS
from lineage_agent.reconciling.outcomes import Outcome, Run

# The ledger may have had a note of anything older, and forgotten it.
_RECENT_SECONDS = KEEP_SECONDS - 86400


def outcome(entry: Json, run: Run | None) -> Outcome | None:
    """None until it has ended. An id that the rows do not give belongs to a deleted run of the same name."""
    if run is None:
        return outcomes.DELETED
    # Another namespace or provider gives other ids.
    began_in_it = run.queued_at and entry.get("started", 0) > run.queued_at.timestamp()
    if "task_id" in entry:
        which = entry["task_id"], entry.get("map_index", -1), entry["try_number"]
        same = began_in_it or ids.of_try(run, *which) == entry["id"]
        return outcomes.of_try(run, *which) if same else outcomes.DELETED
    if entry["id"] == ids.of_dag_run(run):
        return outcomes.of_dag_run(run)
    if entry["id"] in ids.before_clearing(run):
        return outcomes.cleared(run.queued_at)
    return outcomes.of_dag_run(run) if began_in_it else outcomes.DELETED


def unnoted(entries: list[Json], run: Run, now: float) -> list[Json]:
    """Entries for runs that the backend may have, though no host has reported them.

    They follow from the DAG run's own entry. So a DAG without lineage has none, nor one from before lineage was on.
    """
    own = [entry for entry in entries if "task_id" not in entry]
    if not own:
        return []
    oldest, known = now - _RECENT_SECONDS, {entry["id"] for entry in entries}
    latest = max(own, key=lambda entry: entry.get("started", 0))
    names = {"dag_id": run.dag_id, "run_id": run.run_id}
    found = {id_: {"job": latest["job"]} for id_ in _dag_runs(entries, run, oldest)}
    if "started" in latest:
        found |= _tries(latest, run, max(oldest, datetime.fromisoformat(latest["start_time"]).timestamp()))
    return [{"id": id_, **names, **entry} for id_, entry in found.items() if id_ not in known]


def _dag_runs(entries: list[Json], run: Run, oldest: float) -> Iterator[str]:
    """Airflow 3 gives a running DAG run a new id when a task of it is cleared, and sends no START for that."""
    if run.start_date and run.end_date and run.end_date.timestamp() > oldest:
        yield ids.of_dag_run(run)
    for entry in entries:
        parent = text(entry, "run_facets", "parent", "run", "runId")
        if parent and "task_id" in entry and entry.get("started", 0) > oldest:
            yield parent


def _tries(dag_run: Json, run: Run, oldest: float) -> dict[str, Json]:
    """Those of a host that was lost before it reported, and those that Airflow 2 skipped before their START.

    A task that succeeded has lived to send its own end.
    """
    found, emitting = {}, set(dag_run.get("emitting", ()))
    for row in run.tries():
        if row.task_id in emitting and row.hostname and row.start_date and row.start_date.timestamp() >= oldest:
            which = {"task_id": row.task_id, "map_index": row.map_index, "try_number": row.try_number}
            ended = outcomes.of_try(run, row.task_id, row.map_index, row.try_number)
            if ended and ended.state != "success":
                parent = ends.parent_facet(dag_run, mapping(dag_run, "run_facets", "parent"))
                job = dag_run["job"] | {"name": f"{run.dag_id}.{row.task_id}"}
                id_ = ids.of_try(run, row.task_id, row.map_index, row.try_number)
                found[id_] = {**which, "job": job, "run_facets": {"parent": parent}}
    return found
