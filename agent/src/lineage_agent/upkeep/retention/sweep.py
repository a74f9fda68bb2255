"""One pass, in transactions so small that Marquez goes on taking events."""

import logging
from collections.abc import Iterator

from lineage_agent.base.psql import Psql
from lineage_agent.errors import AgentError
from lineage_agent.upkeep import indexes
from lineage_agent.upkeep.retention.steps import DRY_RUN_PRELUDE, Step, steps

_BATCH_SECONDS = 300
_WHOLE_TABLE_SECONDS = 3600
_ATTEMPTS = 3
# Where most runs read the same few versions, the planner expects every probe to hit at once, and reads whole tables.
_BY_INDEX = "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"

log = logging.getLogger(__name__)


def sweep(database: Psql, days: int, dry_run: bool) -> Iterator[tuple[str, int]]:
    """What was deleted, or would be, as each step ends."""
    query = "SELECT now() - make_interval(days => :days);"
    (cutoff,) = database.run(query, "Cannot read Marquez's database", _BATCH_SECONDS, days=days)
    if not dry_run:
        indexes.create(database, indexes.FOR_RETENTION)
    for step in steps(dry_run):
        yield step.name, (_count if dry_run else _delete)(database, step, cutoff)


def _count(database: Psql, step: Step, cutoff: str) -> int:
    script = f"""
        SET default_transaction_read_only = on; SET work_mem = '256MB'; {_BY_INDEX}
        {DRY_RUN_PRELUDE} SELECT count(*) FROM {step.table} WHERE {step.condition};
    """
    return int(database.run(script, f"Cannot count old {step.name}", _WHOLE_TABLE_SECONDS, cutoff=cutoff)[0])


def _delete(database: Psql, step: Step, cutoff: str) -> int:
    keys = f"SELECT coalesce(array_agg({step.key}), '{{}}') AS batch"
    # The second look sees what Marquez committed before the lock was granted. From then on it can attach nothing.
    script = f"""
        {_BY_INDEX}
        BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '30s';
        {keys} FROM (
            SELECT {step.key} FROM {step.table} WHERE {step.condition} LIMIT {step.batch_size} FOR UPDATE
        ) locked \\gset
        {keys} FROM {step.table} WHERE {step.key} = ANY(:'batch') AND {step.condition} \\gset
        {step.before}
        WITH gone AS (DELETE FROM {step.table} WHERE {step.key} = ANY(:'batch') RETURNING 1) SELECT count(*) FROM gone;
        COMMIT;
    """
    total = failures = 0
    while True:
        try:
            deleted = int(database.run(script, f"Cannot delete old {step.name}", _BATCH_SECONDS, cutoff=cutoff)[0])
        except AgentError as error:  # such as a deadlock with an event
            failures += 1
            if failures == _ATTEMPTS:
                raise
            log.warning("%s. Trying again.", error)
            continue
        if not deleted:
            return total
        total, failures = total + deleted, 0
