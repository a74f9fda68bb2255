"""Data that an upgrade, a rollback or a restore must keep: runs of the DAG history, their lineage, and the secrets."""

import json
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from stack import SECRETS, Stack, wait_for


@dataclass
class History:
    stack: Stack
    airflow: str = "solo"
    database: str = "solo"  # the host of Airflow's database
    marquez: str | None = "solo"  # None if Marquez's database is on that host's server too

    def sql(self, query):
        return self.stack.airflow_sql(self.database, query)

    def marquez_sql(self, query):
        if self.marquez:
            return self.stack.marquez_sql(self.marquez, query)
        return self.stack.airflow_sql(self.database, query, "marquez")

    def release(self, link="/opt/airflow/current", host=None):
        return Path(self.stack.run(host or self.airflow, ["readlink", link])).name.partition("-")[0]

    def start_run(self, run_id, **conf):
        trigger = ["airflow", "dags", "trigger", "history", "--run-id", run_id, "--conf", json.dumps(conf)]
        self.stack.run(self.airflow, trigger)

    def runs(self):
        rows = self.sql("SELECT run_id, state FROM dag_run WHERE dag_id = 'history'")
        return dict(row.split("|") for row in rows.splitlines())

    def lineage(self):
        """The runs whose task Marquez has seen complete."""
        run_id = "event #>> '{run,facets,airflow,dagRun,run_id}'"
        query = f"SELECT {run_id} FROM lineage_events WHERE job_name = 'history.read' AND event_type = 'COMPLETE'"
        return set(self.marquez_sql(query).split())

    def events(self):
        return set(self.marquez_sql("SELECT run_uuid, event_type FROM lineage_events").split())

    def run_and_expect(self, run_id, *earlier, adopted=()):
        """The new run proves that the connection can be decrypted. The `adopted` ones never had lineage."""
        self.start_run(run_id)
        wait_for(f"the end of {run_id}", lambda: set(self.runs().values()) <= {"success", "failed"})
        assert self.runs() == dict.fromkeys([*adopted, *earlier, run_id], "success")
        wait_for("its lineage", lambda: run_id in self.lineage())
        assert self.lineage() >= set(earlier)

    def secrets(self):
        return self.stack.run(self.airflow, f"sha256sum {SECRETS}/* /etc/lineage-stack/tls/authority.pem")

    def add_connection(self):
        add = "airflow connections add by_hand --conn-type generic --conn-password s3cr3t-by-hand"
        self.stack.run(self.airflow, add)
        assert self.sql("SELECT password FROM connection WHERE conn_id = 'by_hand'").startswith("gAAAA")

    def unpause(self):
        paused = self.sql("SELECT dag_id FROM dag WHERE is_paused").split()
        assert ("history" in paused, "lineage_canary" in paused) == (True, False)
        self.sql("UPDATE dag SET is_paused = false")

    def last_backup(self, host, component):
        return json.loads(self.stack.run(host, f"cat /var/lib/lineage-stack/last-backup-{component}.json"))["path"]

    @contextmanager
    def reading(self, table, database="airflow"):
        """Holds up whatever alters or drops the table, and gives a probe for whether something waits for that."""
        reader = ["psql", "-Xc", f"SELECT FROM {table}; SELECT pg_sleep(3600)", database]
        self.stack.run(self.database, ["systemd-run", "--collect", "--uid=postgres", *reader])
        try:
            yield lambda: self.sql("SELECT pid FROM pg_locks WHERE locktype = 'relation' AND NOT granted")
        finally:
            self.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
