"""Puts the rules into Marquez's database, and applies them to what it stored without them."""

import logging
from importlib.resources import files

from lineage_agent.base.psql import Psql
from lineage_agent.errors import AgentError
from lineage_agent.upkeep import indexes

_SOURCES = ("state", "runs", "jobs", "datasets", "history")
# No trigger names a column, which would keep a migration from changing it.
_TRIGGERS = (
    ("runs", "AFTER UPDATE", "on_run"),
    ("jobs", "BEFORE UPDATE", "on_job"),
    ("jobs", "AFTER DELETE", "on_delete"),
    ("job_versions_io_mapping", "BEFORE UPDATE", "on_edge"),
    ("datasets", "BEFORE UPDATE", "on_dataset"),
    ("datasets", "AFTER DELETE", "on_delete"),
    ("dataset_fields", "BEFORE INSERT OR UPDATE", "on_field"),
    ("dataset_facets", "BEFORE INSERT", "on_facet"),
    ("sources", "BEFORE INSERT OR UPDATE", "on_source"),
)
# Ends each trigger's function. A rule that no longer fits Marquez's tables must not cost an event.
# A deadlock does fail the event, since its sender tries again.
_GUARD = """
EXCEPTION
    WHEN transaction_rollback THEN RAISE;
    WHEN OTHERS THEN
        RAISE WARNING 'lineage_stack: the rule % on % failed: %', TG_NAME, TG_TABLE_NAME, SQLERRM;
        RETURN NEW;"""
_BATCH = 50
_SECONDS = 3600
_ATTEMPTS = 3

log = logging.getLogger(__name__)


def install(database: Psql) -> None:
    """Without its triggers, as after the restore of an older backup, the rules' state is stale."""
    functions = "\n".join(files(__package__).joinpath(f"{name}.sql").read_text() for name in _SOURCES)
    triggers = "\n".join(
        f"""DROP TRIGGER IF EXISTS lineage_stack_{function} ON {table};
            CREATE TRIGGER lineage_stack_{function} {moment} ON {table}
            FOR EACH ROW EXECUTE FUNCTION lineage_stack.{function}();"""
        for table, moment, function in _TRIGGERS
    )
    script = f"""
        BEGIN;
        SELECT pg_advisory_xact_lock(hashtext('lineage_stack.rules'));
        {functions.replace(":guard", _GUARD)}
        SELECT count(*) < {len(_TRIGGERS)} AS absent FROM pg_trigger WHERE starts_with(tgname, 'lineage_stack_') \\gset
        \\if :absent
            {triggers}
            TRUNCATE lineage_stack.successes, lineage_stack.edges, lineage_stack.writes, lineage_stack.pending;
            INSERT INTO lineage_stack.pending
            SELECT uuid, 'job' FROM jobs WHERE current_version_uuid IS NOT NULL
            UNION SELECT dataset_uuid, 'dataset' FROM dataset_fields
            GROUP BY dataset_uuid, name HAVING count(*) > 1 OR count(type) = 0;
            UPDATE sources SET connection_url = 'unknown' WHERE btrim(connection_url) = '';
        \\endif
        COMMIT;
    """
    _run(database, script, "Cannot put the graph's rules into Marquez's database")
    try:
        indexes.create(database, indexes.FOR_EVENTS)
    except AgentError as error:  # the rules are right without them, and the next start tries again
        log.warning("%s", error)


def repair_history(database: Psql) -> int:
    """How many jobs and datasets were repaired. Each has its own transaction, so Marquez goes on taking events."""
    # Jobs come first, as they leave fewer column edges to merge.
    script = f"""
        SELECT format('WITH done AS (DELETE FROM lineage_stack.pending WHERE id = %L RETURNING id)
                       SELECT lineage_stack.%I(id) IS NULL FROM done', id, 'repair_' || kind)
        FROM lineage_stack.pending ORDER BY kind DESC, id LIMIT {_BATCH} \\gexec
    """
    total = 0
    while done := len(_run(database, script, "Cannot repair what Marquez stored before")):
        total += done
    return total


def _run(database: Psql, script: str, failure: str) -> list[str]:
    for _ in range(_ATTEMPTS - 1):
        try:
            return database.run(script, failure, _SECONDS)
        except AgentError as error:  # such as a deadlock with an event
            log.warning("%s. Trying again.", error)
    return database.run(script, failure, _SECONDS)
