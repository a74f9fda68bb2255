"""A database's metrics, as its owner can read them. They have the names that postgres_exporter gives them."""

import logging
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from lineage_agent.base import postgres
from lineage_agent.errors import AgentError

log = logging.getLogger(__name__)

_COUNTERS = (
    *("xact_commit", "xact_rollback", "blks_read", "blks_hit", "deadlocks", "conflicts", "temp_files", "temp_bytes"),
    *("tup_returned", "tup_fetched", "tup_inserted", "tup_updated", "tup_deleted"),
)
_HERE = "datname = current_database()"
_ACTIVITY = f"FROM pg_stat_activity WHERE {_HERE} GROUP BY 1, 2"
_STATE = "datname, coalesce(state, 'unknown') AS state"
# A query's last column is the value, and the others are labels.
_GAUGES = {
    "pg_settings_max_connections": "SELECT current_setting('max_connections')::int",
    "pg_stat_database_numbackends": "SELECT datname, numbackends FROM pg_stat_database WHERE datname IS NOT NULL",
    "pg_stat_activity_count": f"SELECT {_STATE}, count(*) {_ACTIVITY}",
    "pg_stat_activity_max_tx_duration": f"SELECT {_STATE}, max(extract(epoch FROM now() - xact_start)) {_ACTIVITY}",
    "pg_database_size_bytes": f"SELECT datname, pg_database_size(oid) FROM pg_database WHERE {_HERE}",
    "pg_database_wraparound_age_datfrozenxid": f"SELECT datname, age(datfrozenxid) FROM pg_database WHERE {_HERE}",
    "pg_locks_count": f"""SELECT datname, lower(mode) AS mode, count(*)
                          FROM pg_locks JOIN pg_database d ON d.oid = database WHERE {_HERE} GROUP BY 1, 2""",
}
_HELP = "From PostgreSQL's statistics."


class Postgresql(Collector):
    def __init__(self, access: postgres.Access) -> None:
        self._access = access

    def collect(self) -> Iterator[Metric]:
        try:
            with postgres.plain_errors():
                found = list(self._read())
        except AgentError as error:
            log.warning("%s", error)
            found = []
        yield GaugeMetricFamily("pg_up", "1 if the database answers.", bool(found))
        yield from found

    def _read(self) -> Iterator[Metric]:
        with postgres.connect(self._access, "lineage-metrics") as database:
            database.execute("SET LOCAL statement_timeout = '5s'")
            for name, query in _GAUGES.items():
                rows = database.execute(query)
                gauge = GaugeMetricFamily(name, _HELP, labels=[column.name for column in rows.description or ()][:-1])
                for *labels, value in rows:
                    gauge.add_metric(labels, float(value or 0))
                yield gauge
            query = f"SELECT datname, {', '.join(_COUNTERS)} FROM pg_stat_database WHERE {_HERE}"
            for own, *values in database.execute(query):
                for column, value in zip(_COUNTERS, values, strict=True):
                    # The exporter's have no _total, which the library would add to a counter.
                    counter = GaugeMetricFamily(f"pg_stat_database_{column}", _HELP, labels=["datname"])
                    counter.add_metric([own], value)
                    yield counter
