"""Real tasks are killed, cleared, marked and deleted under a real scheduler, and each run must end as in Airflow."""

import json
import os
import shutil
import signal
import subprocess
import time
import urllib.request
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import yaml
from test_in_airflow import Airflow, free_port, listens

from ansible_collections.lineage.stack.plugins.plugin_utils.roles.airflow import provider

pytestmark = pytest.mark.extended

DATE = "2024-01-01T00:00:00+00:00"
# Airflow 2's REST API does not always stop the running task.
CLEAR_AS_THE_UI_DOES = """
from airflow.models.taskinstance import TaskInstance, clear_task_instances
from airflow.utils.session import create_session
with create_session() as session:
    clear_task_instances(session.query(TaskInstance).filter_by(run_id="cleared").all(), session)
"""
# By job, DAG run and try: the ends that are right.
ENDS = {
    ("dying", "a", None): {"FAIL"},
    ("dying.killed", "a", 1): {"FAIL"},
    ("dying.retried", "a", 1): {"FAIL"},
    ("dying.retried", "a", 2): {"COMPLETE"},
    ("dying.skips", "a", 1): {"COMPLETE"},
    ("dying.times_out", "a", 1): {"FAIL"},
    ("dying.ends_in_trigger", "a", 1): {"COMPLETE"},
    ("timed_out", "a", None): {"FAIL"},
    ("timed_out.slow", "a", 1): {"ABORT", "FAIL"},
    ("by_hand", "cleared", None): {"COMPLETE"},
    ("by_hand.slow", "cleared", 1): {"ABORT", "FAIL"},
    ("by_hand.slow", "cleared", 2): {"COMPLETE"},
    ("by_hand", "marked", None): {"COMPLETE"},
    ("by_hand.slow", "marked", 1): {"COMPLETE"},
    ("by_hand", "run_failed", None): {"FAIL"},
    ("by_hand.slow", "run_failed", 1): {"FAIL"},
    ("by_hand", "deleted", None): {"ABORT"},
    ("by_hand.slow", "deleted", 1): {"ABORT", "FAIL"},
    ("plain", "same", None): {"COMPLETE"},
    ("plain.work", "same", 1): {"COMPLETE"},
    ("plain", "overruled", None): {"FAIL"},
    ("plain.work", "overruled", 1): {"FAIL"},
}


def until(condition, explain=lambda: ""):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(1)


class Running:
    def __init__(self, airflow, stack):
        self.airflow, self.stack, self.port, home = airflow, stack, free_port(), airflow.home
        for name in ("dags", "notes"):
            (home / name).mkdir()
        shutil.copy(Path(__file__).with_name("dying_dags.py"), home / "dags")
        self.file = home / "events.jsonl"
        self.file.touch()
        host = airflow.host(airflow_lineage={"file": str(self.file)})
        transport = provider.client_config(host, {})["config"]["transport"] | {"notes": str(home / "notes")}
        (home / "openlineage.yml").write_text(yaml.safe_dump({"transport": transport}))
        silent = [{"scope": {"dag_id": "dying", "task_id": "silent"}, "controls": {"emit": False}}]
        own = {"config_path": home / "openlineage.yml", "execution_timeout": 20}
        options = provider.provider_options(host, silent) | own
        airflow.env.pop("AIRFLOW__CORE__AUTH_MANAGER", None)
        airflow.env |= {f"AIRFLOW__OPENLINEAGE__{name.upper()}": str(value) for name, value in options.items()}
        airflow.env |= {
            "AIRFLOW__CORE__PARALLELISM": "8",
            "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "False",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_ALL_ADMINS": "True",
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"http://127.0.0.1:{self.port}/execution/",
            "AIRFLOW__API_AUTH__JWT_SECRET": "shared by all processes" * 4,
            "AIRFLOW__API__AUTH_BACKENDS": "airflow.api.auth.backend.default",
            "AIRFLOW__WEBSERVER__WORKERS": "1",
            "AIRFLOW__SCHEDULER__TRIGGER_TIMEOUT_CHECK_INTERVAL": "2",
        }
        if airflow.is_2:
            (home / "webserver_config.py").write_text("AUTH_ROLE_PUBLIC = 'Admin'\n")
            # Each search reports a dead try until the DAG processor has failed it. A late report fails the next try.
            airflow.env["AIRFLOW__SCHEDULER__ZOMBIE_DETECTION_INTERVAL"] = "60"
        server = ["webserver", "--hostname"] if airflow.is_2 else ["api-server", "--host"]
        self.start("airflow", *server, "127.0.0.1", "--port", str(self.port))
        airflow.run("-m", "airflow", "dags", "reserialize")
        self.start("airflow", "scheduler", "--skip-serve-logs")
        self.start("airflow", "triggerer", "--skip-serve-logs")
        self.start("lineage_agent.reconciling.service")
        until(lambda: listens(self.port))
        self.token = None
        if not airflow.is_2:
            self.token = self.call("GET", "/auth/token", prefix="")["access_token"]

    def start(self, *arguments):
        airflow = self.airflow
        log = self.stack.enter_context((airflow.home / f"{arguments[:2][-1]}.log").open("w"))
        command = [airflow.release / "bin/python", "-P", "-m", *arguments]
        process = subprocess.Popen(command, env=airflow.env, stdout=log, stderr=log, start_new_session=True)

        @self.stack.callback
        def end():
            # Tasks have sessions of their own.
            pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
            for pid in [pid for pid in pids if descends(pid, process.pid)]:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            process.wait()

    def call(self, method, path, body=None, prefix=None):
        prefix = f"/api/v{1 if self.airflow.is_2 else 2}/dags/" if prefix is None else prefix
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        headers |= {"Content-Type": "application/json"} if body else {}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{prefix}{path}", data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return json.loads(answer.read() or "null")

    def trigger(self, dag, run, **more):
        self.call(
            "POST",
            f"{dag}/dagRuns",
            {"dag_run_id": run, **({} if self.airflow.is_2 else {"logical_date": None})} | more,
        )

    def mark(self, dag, run, task, state):
        body = {"new_state": state, **({"dry_run": False} if self.airflow.is_2 else {})}
        self.call("PATCH", f"{dag}/dagRuns/{run}/taskInstances/{task}", body)

    def runs(self):
        """The events of each run id, in the order of their sending."""
        found = defaultdict(list)
        for event in map(json.loads, self.file.read_text().split("\n")[:-1]):
            found[event["run"]["runId"]].append(event)
        return found

    def states(self):
        """The last event of the newest run with each key."""
        return {key(events): events[-1]["eventType"] for events in self.runs().values()}


def descends(pid, ancestor):
    with suppress(OSError):
        while pid not in (0, 1, ancestor):
            pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
    return pid == ancestor


def key(events):
    facets = events[0]["run"]["facets"]
    airflow = facets.get("airflow") or facets["airflowDagRun"]
    return events[0]["job"]["name"], airflow["dagRun"]["run_id"], airflow.get("taskInstance", {}).get("try_number")


def act(running):
    by_hand = ("cleared", "marked", "run_failed", "deleted")
    running.trigger("timed_out", "a")
    running.trigger("plain", "same", logical_date=DATE, conf={"fail": True})
    running.trigger("plain", "overruled")
    for run in by_hand:
        running.trigger("by_hand", run)
    until(lambda: all(("by_hand.slow", run, 1) in running.states() for run in by_hand))
    running.trigger("dying", "a")
    if running.airflow.is_2:
        running.airflow.run("-c", CLEAR_AS_THE_UI_DOES)
    else:
        clear = {"dag_run_id": "cleared", "dry_run": False, "only_failed": False}
        running.call("POST", "by_hand/clearTaskInstances", clear)
    running.mark("by_hand", "marked", "slow", "success")
    running.call("PATCH", "by_hand/dagRuns/run_failed", {"state": "failed"})
    # Airflow 3's API refuses to delete a running run, but deleting its DAG or cleaning the database does it.
    running.airflow.sql("DELETE FROM dag_run WHERE run_id = 'deleted'")
    until(lambda: running.states().get(("plain", "same", None)) == "FAIL")
    running.call("DELETE", "plain/dagRuns/same")
    running.trigger("plain", "same", logical_date=DATE)
    until(lambda: running.states().get(("plain", "overruled", None)) == "COMPLETE")
    running.mark("plain", "overruled", "work", "failed")
    running.call("PATCH", "plain/dagRuns/overruled", {"state": "failed"})


def test_every_run_ends_as_it_did_in_airflow(release, postgresql_socket, tmp_path):
    airflow = Airflow(release, tmp_path, postgresql_socket)

    def wrong():
        states = running.states()
        still_open = [key(events) for events in running.runs().values() if events[-1]["eventType"] == "START"]
        return {key: states.get(key) for key in ENDS if states.get(key) not in ENDS[key]} or still_open

    with ExitStack() as stack:
        running = Running(airflow, stack)
        act(running)
        until(lambda: not wrong(), wrong)
        until(lambda: not airflow.sql("SELECT 1 FROM lineage_stack_runs WHERE settled_at IS NULL"))
    runs = running.runs()
    assert not wrong()
    assert set(running.states()) == set(ENDS)
    reconciled = set()
    for events in runs.values():
        if "lineageStack_reconciled" in events[-1]["run"]["facets"]:
            reconciled.add(key(events))
            assert [event["eventType"] for event in events].count(events[-1]["eventType"]) == 1
        for event in events:
            assert event["job"]["name"] == events[0]["job"]["name"]
            if "." in event["job"]["name"]:
                assert event["run"]["facets"]["parent"]["run"]["runId"] in runs
    assert ("dying.ends_in_trigger", "a", 1) in reconciled
    assert not reconciled & {("dying", "a", None), ("dying.retried", "a", 2), ("plain.work", "same", 1)}
    for job, number in (("plain", None), ("plain.work", 1)):
        twice = [events[-1]["eventType"] for events in runs.values() if key(events) == (job, "same", number)]
        assert twice == ["FAIL", "COMPLETE"]
    starts = [events[0] for events in runs.values() if events[0]["job"]["name"] == "plain.work"]
    assert set((tmp_path / "macros").read_text().splitlines()) == {
        "{job[namespace]}/plain.work/{run[runId]} {run[facets][parent][run][runId]}".format_map(start)
        for start in starts
    }
