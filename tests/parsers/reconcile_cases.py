"""Runs in Airflow's Python, on its migrated database. Hosts share a clock that only the cases move."""

import json
import tempfile
import threading
import time
import traceback
import uuid
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import sqlalchemy as sa
from airflow import settings
from airflow.models import DagRun, Log, TaskInstance
from airflow.models.taskinstancehistory import TaskInstanceHistory
from airflow.providers.openlineage.plugins import macros
from airflow.providers.openlineage.plugins.adapter import OpenLineageAdapter
from airflow.utils.session import create_session

from lineage_agent.airflow_lineage import run_ids
from lineage_agent.base.answer import MARK
from lineage_agent.reconciling import leaving, service
from lineage_agent.reconciling.ledger import Ledger
from lineage_agent.reconciling.rounds import PERIOD_SECONDS, Reconciler
from lineage_agent.reconciling.sender import Sender
from lineage_agent.transport import SpoolConfig, SpoolTransport

DATE = datetime(2024, 1, 1, tzinfo=UTC)
RUNS, TRIES, HISTORY, LOG = (model.__table__ for model in (DagRun, TaskInstance, TaskInstanceHistory, Log))
CLOCK = SimpleNamespace(now=float(int(time.time())))
time.time = lambda: CLOCK.now
RECONCILED = []


def now():
    return datetime.fromtimestamp(CLOCK.now, UTC)


def execute(statement):
    with service.database() as connection:
        result = connection.execute(sa.text(statement) if isinstance(statement, str) else statement)
        return result.all() if result.returns_rows else None


def insert(table, **values):
    """Each Airflow takes the columns that it has."""
    values |= {"dag_id": "etl", "run_id": "r", "logical_date": DATE, "execution_date": DATE, "run_after": DATE}
    execute(table.insert().values({name: value for name, value in values.items() if name in table.c}))


def add_try(task, state, number=1, table=TRIES, **values):
    usual = {"pool": "default_pool", "pool_slots": 1, "hostname": "worker", "start_date": now(), "max_tries": 0}
    ids = {"task_instance_id": uuid.uuid4()}
    insert(table, task_id=task, map_index=-1, try_number=number, state=state, **(ids | usual | values))


def finish(table, state, task=None):
    rows = table.update().where(table.c.task_id == task) if task else table.update()
    execute(rows.values(state=state, end_date=now()))


class Host:
    def __init__(self, world, name, http=()):
        self.world, self.folder = world, world.folder / name
        self.folder.mkdir()
        config = SpoolConfig(file=str(world.file), notes=str(self.folder), http=http)
        self.transport = SpoolTransport(config)
        self.reconciler = Reconciler(name, self.folder, Sender(config), 65, time.time, lambda _seconds: None)

    def emit(self, kind, task=None, number=1, clear_number=0, by_hand=False):
        """As the provider does."""
        dag_run = OpenLineageAdapter.build_dag_run_id(dag_id="etl", logical_date=DATE, clear_number=clear_number)
        airflow = {"dagRun": {"dag_id": "etl", "run_id": "r"}}
        job = {"jobType": {"integration": "AIRFLOW", "jobType": "TASK" if task else "DAG"}}
        run = {"runId": dag_run, "facets": {"airflowDagRun": airflow}}
        if task:
            airflow |= {"task": {"task_id": task}, "taskInstance": {"try_number": number}}
            parent = {"run": {"runId": dag_run}, "job": {"namespace": "default", "name": "etl"}}
            run = {"runId": try_id(task, number, clear_number), "facets": {"parent": parent}}
            run["facets"] |= {} if by_hand else {"airflow": airflow}
        else:
            job["airflow"] = {"tasks": {name: {"emits_ol_events": name != "silent"} for name in ("a", "b", "silent")}}
        named = {"namespace": "default", "name": f"etl.{task}" if task else "etl", "facets": job}
        self.transport.emit({"eventType": kind, "eventTime": now().isoformat(), "run": run, "job": named})

    def status(self):
        return json.loads((self.folder / service.STATUS).read_text())


def try_id(task, number=1, clear_number=0):
    run = SimpleNamespace(logical_date=DATE, clear_number=clear_number)
    names = {"dag_id": "etl", "task_id": task, "try_number": number, "map_index": -1}
    return macros.lineage_run_id(SimpleNamespace(**names, dag_run=run, logical_date=DATE, get_template_context=dict))


class World:
    """A running DAG run, which the scheduler's host has started."""

    def __init__(self, folder):
        self.folder, self.file = folder, folder / "events"
        for table in (LOG, HISTORY, TRIES, RUNS):
            execute(table.delete())
        with service.database() as connection:
            Ledger(connection).leave("", float("inf"))
        self.scheduler, self.worker = Host(self, "scheduler"), Host(self, "worker")
        self.add_run()
        self.scheduler.emit("START")
        self.wait(1)

    def add_run(self, **values):
        insert(RUNS, state="running", run_type="manual", queued_at=now(), start_date=now(), **values)

    def start(self, task):
        add_try(task, "running")
        self.worker.emit("START", task)

    def wait(self, seconds, *hosts, faults=False):
        """The hosts that are named are up, or both."""
        for _ in range(0, seconds, PERIOD_SECONDS):
            for host in hosts or (self.scheduler, self.worker):
                fault = service.run_round(host.reconciler)
                assert faults or fault is None, fault
            CLOCK.now += PERIOD_SECONDS

    def reconciled(self):
        events = map(json.loads, self.file.read_text().splitlines())
        return [event for event in events if "lineageStack_reconciled" in event["run"]["facets"]]

    def ends(self):
        return sorted((event["job"]["name"], event["eventType"]) for event in self.reconciled())


def case_a_killed_task_gets_one_end_within_two_minutes(world):
    world.start("a")
    world.wait(120)
    assert world.ends() == []
    finish(TRIES, "failed")
    ended = now()
    world.wait(120)
    (event,) = world.reconciled()
    start = json.loads(world.file.read_text().splitlines()[1])
    assert (event["eventType"], event["eventTime"], event["outputs"]) == ("FAIL", ended.isoformat(), [])
    assert (event["run"]["runId"], event["job"]["name"]) == (start["run"]["runId"], "etl.a")
    assert event["run"]["facets"]["parent"] == start["run"]["facets"]["parent"]
    assert event["run"]["facets"]["lineageStack_reconciled"]["airflowState"] == "failed"
    world.wait(120)
    assert world.reconciled() == [event]


def case_an_end_from_another_host_is_waited_for(world):
    add_try("a", "running")
    world.scheduler.emit("START", "a")
    finish(TRIES, "success")
    finish(RUNS, "success")
    world.wait(45)
    world.worker.emit("COMPLETE", "a", by_hand=True)
    world.worker.emit("COMPLETE")
    world.wait(90, world.scheduler)
    world.wait(120)
    assert world.ends() == []


def case_a_start_that_is_reported_after_its_end_opens_nothing(world):
    world.start("a")
    finish(TRIES, "success")
    world.scheduler.emit("COMPLETE", "a", by_hand=True)
    world.wait(30, world.scheduler)
    world.wait(120)
    assert world.ends() == []


def case_another_host_takes_over_within_five_minutes(world):
    finish(RUNS, "success")
    world.wait(300, world.worker)
    assert world.ends() == [("etl", "COMPLETE")]
    world.wait(120)
    assert len(world.ends()) == 1
    RECONCILED.extend(world.reconciled())


def case_a_worker_is_lost_before_it_reports(world):
    add_try("b", "failed", start_date=now() - timedelta(days=1))  # from before lineage was on
    add_try("silent", "failed")
    world.start("a")
    finish(TRIES, "failed")
    world.wait(240, world.scheduler)
    (event,) = world.reconciled()
    start = json.loads(world.file.read_text().splitlines()[1])
    assert (event["eventType"], event["job"]["name"], event["run"]["runId"]) == ("FAIL", "etl.a", try_id("a"))
    assert event["run"]["facets"]["parent"]["run"] == start["run"]["facets"]["parent"]["run"]
    RECONCILED.append(event)


def case_a_try_that_skips_itself_before_its_start_is_sent_ends(world):
    world.start("a")
    finish(TRIES, "skipped")
    world.wait(240, world.scheduler)
    (event,) = world.reconciled()
    assert (event["eventType"], event["run"]["runId"]) == ("COMPLETE", try_id("a"))


def case_a_success_on_a_host_that_cannot_report_is_left_alone(world):
    world.start("a")
    finish(TRIES, "success")
    world.worker.emit("COMPLETE", "a")
    world.wait(240, world.scheduler)
    assert world.ends() == []


def case_an_end_is_corrected_days_later_and_after_downtime(world):
    world.start("a")
    finish(TRIES, "failed")
    CLOCK.now += 1
    world.worker.emit("FAIL", "a")
    sent = now()
    finish(RUNS, "failed")
    world.scheduler.emit("FAIL")
    world.wait(60)
    CLOCK.now += 2 * 86400
    insert(LOG, dttm=now(), event="patch_task_instance")
    execute(TRIES.update().values(state="success"))
    CLOCK.now += 3600
    world.wait(120)
    (event,) = world.reconciled()
    assert (event["job"]["name"], event["eventType"]) == ("etl.a", "COMPLETE")
    assert sent < datetime.fromisoformat(event["eventTime"]) < sent + timedelta(seconds=1)


def case_a_deleted_run_is_aborted_and_not_mistaken_for_its_successor(world):
    world.start("a")
    world.start("b")
    world.worker.emit("FAIL", "b")
    CLOCK.now += 1
    execute(TRIES.delete())
    execute(RUNS.delete())
    world.add_run(clear_number=run_ids.STEP)
    for task in ("a", "b", None):
        if task:
            add_try(task, "success", end_date=now())
        for kind in ("START", "COMPLETE"):
            world.worker.emit(kind, task, clear_number=run_ids.STEP)
    finish(RUNS, "success")
    world.wait(120)
    assert world.ends() == [("etl", "ABORT"), ("etl.a", "ABORT")]
    assert world.reconciled()[-1]["run"]["runId"] != try_id("a", clear_number=run_ids.STEP)


def case_clearing_a_running_dag_run_ends_both_of_its_ids(world):
    execute(RUNS.update().values(clear_number=1, queued_at=now()))
    finish(RUNS, "success")
    world.wait(120)
    assert world.ends() == [("etl", "ABORT"), ("etl", "COMPLETE")]


def case_only_a_date_that_ran_before_gets_other_ids(world):
    def clear_number_after_start():
        with create_session() as session:
            run = session.query(DagRun).one()
            run.notify_dagrun_state_changed(msg="started")
        return execute(sa.select(RUNS.c.clear_number))[0][0]

    insert(LOG, dttm=now(), event="success", task_id="a")  # this run's own
    assert clear_number_after_start() == 0
    insert(LOG, dttm=now() - timedelta(days=1), event="running", task_id="a")
    number = clear_number_after_start()
    assert number >= run_ids.STEP
    assert clear_number_after_start() == number
    provider = OpenLineageAdapter.build_task_instance_run_id.__wrapped__("etl", "a", 1, DATE, -1)
    assert provider == try_id("a") == try_id("a", clear_number=3) != try_id("a", clear_number=number)
    assert try_id("a", clear_number=number) == try_id("a", clear_number=number + 3)


def case_a_direct_backend_that_was_down_gets_the_end_and_the_other_only_once(world):
    got, down = {"/up": [], "/down": []}, {"/down"}

    class Backend(BaseHTTPRequestHandler):
        def do_POST(self):
            event, path = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.path[:-2]
            if path not in down:
                got[path].append((event["job"]["name"], event["eventType"]))
            self.send_response(401 if path in down else 201)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Backend) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        http = [{"url": f"http://127.0.0.1:{server.server_port}{path}/", "endpoint": "e"} for path in got]
        CLOCK.now += 300
        host = Host(world, "direct", http)
        add_try("a", "success", end_date=now())
        try:
            host.emit("COMPLETE", "a")
        except OSError:
            finish(RUNS, "failed")
        world.wait(120, host, faults=True)
        assert "/down/ did not take" in host.status()["error"]
        down.clear()
        world.wait(120, host)
        server.shutdown()
    assert sorted(got["/up"]) == sorted(got["/down"]) == [("etl", "FAIL"), ("etl.a", "COMPLETE")]
    assert world.ends() == [("etl", "FAIL")]


def case_the_ledger_forgets_and_sends_nothing_again(world):
    world.start("a")
    finish(TRIES, "failed")
    world.wait(120)
    CLOCK.now += 8 * 86400
    world.wait(240, world.scheduler)
    assert world.ends() == [("etl.a", "FAIL")]
    assert len(execute("SELECT id FROM lineage_stack_runs")) == 1  # the DAG run still runs
    assert execute("SELECT name FROM lineage_stack_hosts") == [("scheduler",)]


def case_a_fault_is_in_the_status_and_loses_no_note(world):
    world.start("a")
    world.worker.emit("COMPLETE", "a")
    finish(TRIES, "success")
    with (world.worker.folder / "notes").open("a") as notes:
        notes.write('{"format": 1, "id": "half')
    good = world.worker.status()
    execute("ALTER TABLE lineage_stack_runs RENAME COLUMN entry TO other")
    world.wait(120, faults=True)
    status = world.worker.status()
    assert "entry" in status["error"]
    assert status | {"error": None} == good
    execute("ALTER TABLE lineage_stack_runs RENAME COLUMN other TO entry")
    world.wait(120)
    assert (world.ends(), world.worker.status()["error"]) == ([], None)
    assert sorted(path.name for path in world.worker.folder.iterdir()) == [service.STATUS]


def case_every_query_has_an_index(world):
    statements = []

    def keep(_connection, _cursor, statement, values, *_):
        if statement.startswith(("SELECT", "UPDATE", "DELETE")) and "pg_catalog" not in statement:
            statements.append((statement, values))

    world.start("a")
    sa.event.listen(settings.engine, "before_cursor_execute", keep)
    world.wait(1)
    sa.event.remove(settings.engine, "before_cursor_execute", keep)
    assert any("task_instance_history" in statement for statement, _ in statements)
    if settings.engine.dialect.name == "postgresql":
        with service.database() as connection:
            connection.exec_driver_sql("SET enable_seqscan = off")
            for statement, values in statements:
                plan = str(connection.exec_driver_sql(f"EXPLAIN {statement}", values).all())
                assert "Index Cond" in plan or "lineage_stack_hosts" in plan, plan


def case_the_last_host_to_leave_takes_everything_with_it(world):
    def tables():
        return {name for name in sa.inspect(settings.engine).get_table_names() if name.endswith(("_hosts", "_runs"))}

    execute(RUNS.update().values(clear_number=7 * run_ids.STEP + 2))
    for name, left in (("worker", {"lineage_stack_hosts", "lineage_stack_runs"}), ("scheduler", set()), ("x", set())):
        leaving.socket = SimpleNamespace(gethostname=lambda name=name: name)
        leaving.leave()
        assert tables() == left
    assert execute(sa.select(RUNS.c.clear_number)) == [(2,)]


def main():
    run_ids.install()
    faults = {}
    for name, case in list(globals().items()):
        if name.startswith("case_"):
            with tempfile.TemporaryDirectory() as folder:
                try:
                    faults[name] = case(World(Path(folder)))
                except Exception:
                    faults[name] = traceback.format_exc()
    print(MARK + json.dumps({"faults": faults, "events": RECONCILED}))


main()
