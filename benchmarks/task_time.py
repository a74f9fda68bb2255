"""How long a task that does nothing holds its slot: with the spool, backend up and down, and with stock HTTP.

It borrows the host of a converged scenario:

    molecule converge -s default && python -m benchmarks.task_time

With --sql it needs no host, and times an ordinary statement instead: with the tracer, and with the provider's parser.
"""

import argparse
import json
import re
import statistics
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from benchmarks import local_airflow
from sandbox import hosts

TASKS = 8
CONFIG = "/etc/airflow/openlineage.yml"
DAG_FILE = "/opt/airflow/code/current/dags/task_time.py"
DAG = f"""
from airflow.sdk import chain, dag, task

@dag(is_paused_upon_creation=False)
def task_time():
    chain(*(task(task_id=f"nothing_{{n}}")(lambda: None)() for n in range({TASKS})))

task_time()
"""
SPOOL = {"type": "lineage_agent.transport.SpoolTransport", "spools": ["/var/spool/lineage/marquez"]}
STOCK = {"type": "http", "url": "http://127.0.0.1:5000"}
SQL_DAG = f"""
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, chain, task

SQL = '''INSERT INTO totals (customer_id, name, total)
SELECT c.id AS customer_id, c.name, sum(o.amount) AS total FROM orders o JOIN customers c ON c.id = o.customer_id
WHERE o.amount > 0 GROUP BY c.id, c.name'''

with DAG("sql_time", schedule=None):
    chain(*(one for n in range({TASKS}) for one in (
        SQLExecuteQueryOperator(task_id=f"operator_{{n}}", conn_id="shop", sql=SQL),
        task(task_id=f"hook_{{n}}")(lambda: PostgresHook("shop").run(SQL))(),
    )))
"""
TABLES = """
CREATE TABLE customers AS SELECT n AS id, 'name ' || n AS name FROM generate_series(1, 100) n;
CREATE TABLE orders AS SELECT n % 100 AS customer_id, n::numeric AS amount FROM generate_series(1, 1000) n;
CREATE TABLE totals (customer_id int, name text, total numeric)"""
EXTRACTORS = {"provider": "", "tracer": "lineage_agent.airflow_lineage.startup.Startup"}
DURATION = r"(?:Task|Workload) finished .*?duration=([\d.]+)"


@dataclass(frozen=True)
class Case:
    name: str
    transport: Mapping[str, object]
    backend_up: bool


CASES = (Case("spool, up", SPOOL, True), Case("spool, down", SPOOL, False), Case("stock, up", STOCK, True))


class Bench:
    def __init__(self, host: hosts.Host) -> None:
        self.host = host

    def write(self, path: str, text: str) -> None:
        self.host.run(["sh", "-c", 'printf %s "$1" > "$0"', path, text])

    def wait_for(self, query: str) -> None:
        for _ in range(150):
            if self.host.run(["runuser", "-u", "postgres", "--", "psql", "-XAtc", query, "airflow"]).stdout.strip():
                return
            time.sleep(2)
        raise SystemExit(f"No row after 300 s: {query}")

    def relay(self) -> dict[str, int]:
        return dict(json.loads(self.host.run("lineage-agent status --json", check=False).stdout)["spools"][0])

    def measure(self, case: Case) -> list[float]:
        # Each task reads this file anew. The count of spooled events below shows that it did.
        self.write(CONFIG, json.dumps({"transport": case.transport}))
        run_id, before = f"bench_{uuid.uuid4().hex[:8]}", self.relay()["delivered"]
        cut = "OUTPUT -p tcp -d 127.0.0.1 --dport 5000 -j REJECT --reject-with tcp-reset"
        if not case.backend_up:
            self.host.run(f"iptables -I {cut}")
        try:
            self.host.run(["airflow", "dags", "trigger", "--run-id", run_id, "task_time"])
            self.wait_for(f"SELECT 1 FROM dag_run WHERE run_id = '{run_id}' AND state = 'success'")
        finally:
            if not case.backend_up:
                self.host.run(f"iptables -D {cut}")
        while self.relay()["backlog"]:
            time.sleep(1)
        if (self.relay()["delivered"] - before >= 2 * TASKS) != (case.transport is SPOOL):
            raise SystemExit(f"The tasks of '{case.name}' used the other transport.")
        log = self.host.run("journalctl -u airflow-scheduler -o cat -n 3000").stdout
        return [float(found) for found in re.findall(DURATION, log)[-TASKS:]]


def sql_turn(airflow: local_airflow.LocalAirflow, case: str, turn: int) -> list[float]:
    """The seconds of each task of one DAG run. The provider is set up as the scheduler starts, so that starts anew."""
    file = airflow.folder / f"{turn}.jsonl"
    transport = {"type": SPOOL["type"], "airflow": True, "file": str(file)}
    options = {"TRANSPORT": json.dumps(transport), "EXTRACTORS": EXTRACTORS[case], "EXECUTION_TIMEOUT": "60"}
    env = {f"AIRFLOW__OPENLINEAGE__{name}": value for name, value in options.items()}
    with airflow.service("scheduler", "--skip-serve-logs", **env) as log:
        airflow.run("dags", "trigger", "sql_time")
        local_airflow.wait_for("the tasks", lambda: len(re.findall(DURATION, log.read_text())) == 2 * TASKS)
        local_airflow.wait_for("the run", lambda: not airflow.sql("SELECT FROM dag_run WHERE state <> 'success'"))
    ends = [event for event in map(json.loads, file.read_text().splitlines()) if event["eventType"] == "COMPLETE"]
    edges = [output["facets"].get("columnLineage", {}) for event in ends for output in event["outputs"]]
    if [bool(facet.get("dataset")) for facet in edges if facet] != [case == "tracer"] * 2 * TASKS:
        raise SystemExit(f"Not every task's column lineage came from the {case}.")
    return [float(found) for found in re.findall(DURATION, log.read_text())]


def time_sql(rounds: int) -> None:
    seconds: dict[tuple[str, str], list[float]] = {}
    with local_airflow.started() as airflow:
        airflow.sql(TABLES)
        (airflow.folder / "dags").mkdir(exist_ok=True)
        (airflow.folder / "dags/sql_time.py").write_text(SQL_DAG)
        shop = {"conn_type": "postgres", "host": f"{airflow.folder}/pg", "login": "postgres", "schema": "postgres"}
        airflow.run("connections", "add", "shop", "--conn-json", json.dumps(shop))
        airflow.run("dags", "reserialize")
        local_airflow.wait_for("the API server", airflow.listens)
        for turn in range(2 * rounds):
            case = ("provider", "tracer", "tracer", "provider")[turn % 4]
            found = sql_turn(airflow, case, turn)[2:]  # the first of each kind warms the worker up
            for index, kind in enumerate(("operator", "hook")):
                seconds.setdefault((kind, case), []).extend(found[index::2])
    for (kind, case), values in sorted(seconds.items()):
        print(f"{kind}, {case}: {summary(values)}")
    for kind in ("operator", "hook"):
        ratio = statistics.median(seconds[kind, "tracer"]) / statistics.median(seconds[kind, "provider"])
        print(f"{kind}, tracer / provider: {ratio:.2f} (target: at most 1.15)")


def summary(values: list[float]) -> str:
    return f"median {statistics.median(values):.3f} s of {len(values)} tasks, {min(values):.3f} to {max(values):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sql", action="store_true")
    parser.add_argument("--stack", default="default")
    parser.add_argument("--host", default="solo")
    parser.add_argument("--rounds", type=int, help="default: 3, or 2 with --sql")
    args = parser.parse_args()
    if args.sql:
        time_sql(args.rounds or 2)
        return
    bench = Bench(hosts.get(args.stack, args.host))
    original = bench.host.run(["cat", CONFIG]).stdout
    seconds: dict[str, list[float]] = {case.name: [] for case in CASES}
    try:
        bench.write(DAG_FILE, DAG)
        bench.wait_for("SELECT 1 FROM dag WHERE dag_id = 'task_time' AND NOT is_stale")
        for turn in range(args.rounds or 3):
            for case in CASES[turn % 3 :] + CASES[: turn % 3]:
                seconds[case.name] += bench.measure(case)
    finally:
        bench.write(CONFIG, original)
        bench.host.run(["rm", "-f", DAG_FILE])
    median = {name: statistics.median(values) for name, values in seconds.items()}
    for name, values in seconds.items():
        print(f"{name}: {summary(values)}")
    print(f"spool, down / spool, up: {median['spool, down'] / median['spool, up']:.2f} (target: at most 1.05)")
    for name in ("spool, up", "spool, down"):
        print(f"{name} / stock, up: {median[name] / median['stock, up']:.2f} (target: at most 1)")


if __name__ == "__main__":
    main()
