"""How long a task that does nothing holds its slot: with the spool, backend up and down, and with stock HTTP.

It borrows the host of a converged scenario:

    molecule converge -s default && python -m benchmarks.task_time
"""

import argparse
import json
import re
import statistics
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass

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
        return [float(found) for found in re.findall(r"(?:Task|Workload) finished .*?duration=([\d.]+)", log)[-TASKS:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stack", default="default")
    parser.add_argument("--host", default="solo")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    bench = Bench(hosts.get(args.stack, args.host))
    original = bench.host.run(["cat", CONFIG]).stdout
    seconds: dict[str, list[float]] = {case.name: [] for case in CASES}
    try:
        bench.write(DAG_FILE, DAG)
        bench.wait_for("SELECT 1 FROM dag WHERE dag_id = 'task_time' AND NOT is_stale")
        for turn in range(args.rounds):
            for case in CASES[turn % 3 :] + CASES[: turn % 3]:
                seconds[case.name] += bench.measure(case)
    finally:
        bench.write(CONFIG, original)
        bench.host.run(["rm", "-f", DAG_FILE])
    median = {name: statistics.median(values) for name, values in seconds.items()}
    for name, values in seconds.items():
        print(f"{name}: median {median[name]:.3f} s of {len(values)} tasks, {min(values):.3f} to {max(values):.3f}")
    print(f"spool, down / spool, up: {median['spool, down'] / median['spool, up']:.2f} (target: at most 1.05)")
    for name in ("spool, up", "spool, down"):
        print(f"{name} / stock, up: {median[name] / median['stock, up']:.2f} (target: at most 1)")


if __name__ == "__main__":
    main()
