"""A job as it is now, or as it was."""

from lineage_agent.graph import rules, runs
from lineage_agent.graph.database import Database, decode
from lineage_agent.graph.model import END_OF_TIME, Edge, Job, Key, Outcome, Version

SEEN = "FROM edges e JOIN versions v ON v.id = e.version"
_LATEST = "SELECT id FROM runs WHERE job = %s AND at <= %s ORDER BY at DESC, id DESC LIMIT 1"
_FIRST = f"SELECT dataset, writes, min(first_seen) {SEEN} WHERE dataset = ANY(%s) AND e.job = %s GROUP BY 1, 2"


def job_at(db: Database, key: int, until: int = END_OF_TIME) -> Job | None:
    if not (job := _ran(db, key, until) or _declared(db, key, until)):
        return None
    found = rules.current(db, key, job.parent, until)
    job.succeeded = bool(found.succeeded)
    if named := [dataset.id for dataset in {*found.inputs, *found.outputs}]:
        first = {(dataset, writes): at for dataset, writes, at in db.ask(_FIRST, named, key)}
        job.inputs, job.outputs = (
            tuple(_edge(dataset, seen, first[dataset.id, writes]) for dataset, seen in side.items())
            for writes, side in enumerate((found.inputs, found.outputs))
        )
    return job


def _ran(db: Database, key: int, until: int) -> Job | None:
    for events in runs.events_of(db, db.ask(f"{runs.EVENTS} WHERE run = ({_LATEST})", key, until)).values():
        run = runs.fold(events)
        error = None if run.state == "completed" else run.error
        failed = tuple((key, one) for key, made in run.assertions.items() for one in made if not one.passed)
        latest = Outcome(
            run=run.id,
            state=run.state,
            at=run.at,
            error=error,
            parent_run=run.parent_run,
            dag_run=run.dag_run,
            failed_assertions=failed,
        )
        return Job(
            key=run.job,
            updated_at=run.seen,
            latest=latest,
            parent=run.parent,
            description=run.description,
            owners=run.owners,
            schedule=run.schedule,
        )
    return None


def _declared(db: Database, key: int, until: int) -> Job | None:
    for doc, at in db.ask("SELECT doc, last_seen FROM versions WHERE job = %s AND last_seen <= %s", key, until):
        return Job(key=decode(doc, Version).job, updated_at=at)
    return None


def _edge(dataset: Key, seen: list[rules.Seen], first: int) -> Edge:
    last, versions = max(one.at for one in seen), tuple(sorted(one.id for one in seen))
    return Edge(dataset=dataset, first_seen=first, last_seen=last, versions=versions)
