"""The audit and the monitor's checks of it, for known runs in Airflow and their events in Marquez."""

import json
import os
import sys
import time
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from lineage_agent import audit as of_the_play
from lineage_agent.cli import main
from lineage_agent.monitoring.audit import runs
from lineage_agent.monitoring.monitor import config
from lineage_agent.monitoring.monitor.rounds import Monitor
from lineage_agent.spool.writer import write_event

from .events import child_of, event, facet, table

pytestmark = pytest.mark.usefixtures("own_graphs")

HISTORY = """
import json, sys
since = json.load(sys.stdin)[1][0]
print(json.dumps({"value": [run for run in json.load(open(sys.argv[1])) if run["ended"] >= since]}))
"""
ENDS = {"success": ["COMPLETE"], "failed": ["ABORT", "FAIL"]}


class World:
    """An Airflow whose lineage has been on for ten hours. Times are minutes ago."""

    def __init__(self, marquez, namespace, folder):
        self.marquez, self.namespace, self.folder, self.now = marquez, namespace, folder, time.time()
        self.history, self.events = [], {}
        self.url = marquez.api.removesuffix("/api/v1")
        marquez.put_namespace(namespace, ownerName="test")
        self.namespace_began(600)
        self.write("status.json", {"format": 1, "since": self.ago(600)})
        self.write("alerts.json", {"state_dir": "alerts", "log_file": "log"})
        (folder / "marquez.url").write_text(self.url)
        self.settings = {
            "namespace": namespace,
            "hours": 24,
            "airflow": [sys.executable, "-c", HISTORY, f"{folder}/history.json"],
            "reconciler": f"{folder}/status.json",
            "state": f"{folder}/audit/state.json",
        }

    def ago(self, minutes):
        return self.now - minutes * 60

    def write(self, name, content):
        (self.folder / name).write_text(json.dumps(content))
        return self.folder / name

    def namespace_began(self, minutes):
        change = "UPDATE namespaces SET created_at = to_timestamp(%s) WHERE name = %s"
        self.marquez.sql(change, self.ago(minutes), self.namespace)

    def send(self, job, kinds, ended=60, run_id=None, job_facets=None, **content):
        """The last event is at `ended`, and the others a second apart before it."""
        first = event(self.namespace, job=job, **content)
        first["run"]["runId"], first["job"]["facets"] = run_id or first["run"]["runId"], job_facets or {}
        for place, kind in enumerate(kinds.split(), 1 - len(kinds.split())):
            moment = datetime.fromtimestamp(self.ago(ended) + place, UTC).isoformat()
            self.marquez.store(first | {"eventType": kind, "eventTime": moment})
        return first

    def ran(self, job, kinds="START COMPLETE", state="success", ended=60, airflow=None, **content):
        dag, _, task = job.partition(".")
        run = {"id": str(uuid4()), "dag": dag, "dag_run": "r", "task": task or None, "try_number": 1, "emits": True}
        run |= {"state": state, "ends": ENDS[state], "started": self.ago(ended + 1), "ended": self.ago(ended)}
        self.history.append(run | {"operator": "BashOperator", "host": "worker"} | (airflow or {}))
        return self.send(job, kinds, ended, run["id"], **content)

    def config(self):
        self.write("history.json", self.history)
        own = {"host": "a", "alerts": f"{self.folder}/alerts.json", "state_dir": str(self.folder)}
        marquez = {"folder": str(self.folder), "watched": True}
        return self.write("monitor.json", own | {"marquez": marquez, "audit": self.settings, "patience_seconds": 0})

    def audit(self):
        return of_the_play.answer(self.settings, {"url": self.url}, self.history)["audit"]

    def monitor(self, round):
        return {found.name: found for found in getattr(Monitor(config.load(self.config())), round)()}

    @property
    def alerts(self):
        lines = (self.folder / "log").read_text().splitlines()
        return [(alert["severity"], alert["source"]) for alert in map(json.loads, lines)]


@pytest.fixture
def world(marquez, namespace, tmp_path):
    return World(marquez, namespace, tmp_path)


def figures(share):
    return share["good"], share["total"], {(one["name"], one["reason"]): one["count"] for one in share["offenders"]}


def traced(namespace, name, schema, known):
    fields = {column: {"inputFields": [{"namespace": namespace, "name": "s", "field": "a"}]} for column in known}
    fields |= {"constant": {"inputFields": []}} if "constant" in schema else {}
    return table(namespace, name, dict.fromkeys(schema, "int"), columnLineage=facet(fields=fields))


@pytest.mark.parametrize("lookups", [0, 300], ids=["by the events", "by the runs"])
def test_each_try_and_dag_run_must_be_there_and_end_as_in_airflow(world, monkeypatch, lookups):
    monkeypatch.setattr(runs, "MOST_LOOKUPS", lookups)
    world.ran("etl.right")
    world.ran("etl.corrected", "START COMPLETE FAIL", "failed")
    world.ran("etl.wrong", "START COMPLETE", "failed")
    world.ran("etl.killed", "START", "failed")
    world.ran("etl.lost", "")
    world.ran("etl.lost", "", ended=30, airflow={"dag_run": "newer"})
    world.ran("etl", "START", "failed")
    found = world.audit()
    offenders = {("etl.lost", "missing"): 2, ("etl.killed", "stuck"): 1}
    offenders["etl.wrong", "ended with COMPLETE, and is failed in Airflow"] = 1
    assert figures(found["tries"]) == (2, 6, offenders)
    assert figures(found["dag_runs"]) == (0, 1, {("etl", "stuck"): 1})
    assert "2 missing and 2 stuck: etl.lost (missing: try 1 in newer); " in found["problem"]


def test_mapped_instances_that_share_an_id_may_end_differently(world):
    shared = world.ran("etl.mapped")["run"]["runId"]
    world.ran("etl.mapped", "", "failed", airflow={"id": shared, "map_index": 1})
    assert figures(world.audit()["tries"]) == (2, 2, {})


def test_a_run_that_a_late_start_has_reopened_is_stuck(world):
    end = world.ran("etl.load", "COMPLETE")
    world.send("etl.load", "START", 61, end["run"]["runId"])
    assert world.audit()["stuck"] == 1


def test_low_shares_are_no_problem(world, namespace):
    sql = {"sql": facet(query="INSERT")}
    unresolved = [{"name": "other_name.orders.total", "reason": "a function"}]
    outputs = [traced(namespace, "db.orders", ["id", "constant", "total", "untouched"], ["id"])]
    facets = {"lineageStack_unresolved": facet(items=unresolved)}
    world.ran("etl.sql", outputs=outputs, job_facets=sql, run_facets=facets)
    world.ran("etl.deletes", outputs=[table(namespace, "db.log", {"id": "int"})], job_facets=sql)
    world.ran("etl.python", outputs=[traced(namespace, "export", ["id", "note"], ["id"])])
    # A child job ends long before its task, and has a child of its own.
    task = world.ran("etl.spark", airflow={"started": world.ago(300)})
    application = world.send("app", "START COMPLETE", 200, run_facets=child_of(task))
    copy = [traced(namespace, "copy", ["id"], ["id"])]
    world.send("app.insert", "COMPLETE", 201, run_facets=child_of(application), outputs=copy)
    world.ran(
        "etl.dynamic", run_facets={"lineageStack_unresolved": facet(items=[{"name": "", "reason": "a DO block"}])}
    )
    world.ran("etl.bash")
    world.ran("etl.bash")
    world.ran("etl.fails", "START FAIL", "failed")
    world.ran("lineage_canary.copy", outputs=[table(namespace, "canary", {"id": "int"})])
    world.send("not_airflows", "COMPLETE", outputs=[table(namespace, "theirs", {"id": "int"})])
    found = world.audit()
    silent = {("etl.bash", "BashOperator names no dataset"): 2, ("etl.dynamic", "a DO block"): 1}
    assert figures(found["tasks"]) == (4, 6, silent)
    unknown = {("db.orders", "a function"): 1, ("export", "the task names no sources for it"): 1}
    assert figures(found["columns"]) == (4, 6, unknown)
    assert found["problem"] is None
    result = world.monitor("health")["audit"]
    assert (result.ok, result.values["tries"], result.values["columns"]) == (True, 1, 4 / 6)
    assert "Tasks with datasets: 4 of 6 (66.6%). The worst is etl.bash" in result.message


def in_a_backlog(world):
    spool = world.folder / "spool"
    spool.mkdir(mode=0o2770)
    write_event(spool, b"{}")
    (waiting,) = (spool / "queue").iterdir()
    os.utime(waiting, (world.ago(55), world.ago(55)))
    world.settings["spool"] = str(spool)


EXCUSES = {
    "it has only just ended": lambda world: world.history[0].update(ended=world.ago(9)),
    "a relay is behind": in_a_backlog,
    "it is before the period": lambda world: world.settings.update(hours=0.5),
    "runs were not reconciled yet": lambda world: world.write("status.json", {"format": 1, "since": world.ago(60.5)}),
    "Airflow was not restarted yet": lambda world: world.settings.update(not_before=world.ago(30)),
    "it went to another backend": lambda world: world.namespace_began(30),
    "a restore": lambda world: world.settings.update(restores=[str(world.write("restored", ""))]),
    "retention": lambda world: world.settings.update(retention_days=0.01),
    "it is ignored": lambda world: world.settings.update(ignore=["*/etl"]),
    "its worker sends nothing": lambda world: world.settings.update(silent_hosts=["worker"]),
    "it is switched off": lambda world: world.history[0].update(emits=False),
    "it was switched off when its DAG run began": lambda world: world.ran(
        "etl", job_facets={"airflow": facet(tasks={"load": {"emits_ol_events": False}})}
    ),
}


@pytest.mark.parametrize("excuse", EXCUSES)
def test_a_run_is_not_missing_if(world, excuse):
    world.ran("etl.load", "")
    assert world.audit()["missing"] == 1
    EXCUSES[excuse](world)
    found = world.audit()
    assert (found["problem"], found["tries"]["total"]) == (None, 0)


def test_switching_lineage_on_for_a_task_does_not_make_its_earlier_runs_missing(world):
    world.ran("etl.load", "", airflow={"emits": False})
    assert world.monitor("pulse")["runs"].ok
    world.history[0]["emits"] = True
    assert world.monitor("health")["runs"].ok


def test_the_runs_of_a_deleted_job_are_left_out_and_a_run_that_is_gone_is_missing(world, marquez):
    gone = world.ran("etl.load")
    marquez.sql("DELETE FROM runs WHERE uuid = %s", gone["run"]["runId"])
    assert world.audit()["missing"] == 1
    marquez.sql("UPDATE jobs SET name = 'hidden' WHERE uuid IN (SELECT uuid FROM jobs WHERE name = 'etl.load')")
    assert world.audit()["missing"] == 0


def test_the_monitor_alerts_until_the_run_has_ended(world):
    world.ran("etl.load")
    assert world.monitor("health")["runs"].ok
    killed = world.ran("etl.killed", "START", "failed", ended=10.5)
    assert world.monitor("pulse")["runs"].values == {"missing": 0, "stuck": 1}
    world.history.clear()  # later pulses do not read that far back
    assert not world.monitor("pulse")["runs"].ok
    world.send("etl.killed", "FAIL", 10.5, killed["run"]["runId"])
    assert world.monitor("recheck")["runs"].ok
    assert world.alerts == [("critical", "runs@a"), ("info", "runs@a")]


def test_a_pulse_leaves_earlier_runs_to_the_whole_audit(world):
    assert world.monitor("pulse")["runs"].ok
    world.ran("etl.load", "")
    assert [world.monitor(round)["runs"].ok for round in ("pulse", "health", "pulse")] == [True, False, False]


def test_the_command_fails_for_a_lost_run_until_that_is_accepted(world, capsys):
    world.ran("etl.load", "")
    assert not world.monitor("health")["runs"].ok
    command = ["audit", "--config", str(world.config())]
    assert main([*command, "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["tries"]["share"] == 0
    assert main(command) == 1
    assert "  Tries that are there and ended: 0 of 1 (0%).\n    etl.load: missing (1," in capsys.readouterr().out
    assert (main([*command, "--accept"]), main(command)) == (0, 0)
    assert world.monitor("pulse")["runs"].ok
