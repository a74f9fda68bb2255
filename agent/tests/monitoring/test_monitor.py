"""The monitor's rounds, on a real PostgreSQL, a real DuckDB file and servers that play Marquez and the scheduler."""

import json
import os
import re
import socket
import tempfile
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import ANY
from urllib.parse import parse_qsl, urlsplit

import duckdb
import psycopg
import pytest

from event_log import EventLog, run, table
from lineage_agent import certificates
from lineage_agent.base import postgres, systemd
from lineage_agent.cli import main
from lineage_agent.delivery.spool.layout import Spool
from lineage_agent.errors import AgentError
from lineage_agent.graph import catalog
from lineage_agent.monitor import history, run_declared, run_monitor
from lineage_agent.monitoring.monitor import canary, config, declared, host, server
from lineage_agent.monitoring.monitor.finding import outcome
from lineage_agent.monitoring.monitor.rounds import Monitor
from lineage_agent.upkeep.backup.postgres import Database

ACTIVITY = {"updated_hours": 24, "stale_hours": 48, "ignore": ["*lineage_canary*"]}
STORED = "SELECT id::text FROM monitoring.lineage_health_checks UNION ALL SELECT id::text FROM monitoring.table_checks"


class Services(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.calls.append(url.path)
        route = url.path.removeprefix("/api/v1").strip("/").split("/")
        answer = self.server.lineage.get(*route, **dict(parse_qsl(url.query)))
        body = json.dumps(self.server.answers.get(url.path) or answer)
        self.send_response(503 if route[-1] in self.server.broken else 200)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(catalog, "_PAUSES", (0,))
    with ThreadingHTTPServer(("127.0.0.1", 0), Services) as web:
        web.calls, web.broken, web.lineage, web.answers = [], set(), EventLog(), {}
        web.url = f"http://127.0.0.1:{web.server_port}"
        web.marquez = {"folder": str(tmp_path), "watched": True}
        (tmp_path / "marquez.url").write_text(web.url)
        threading.Thread(target=web.serve_forever, args=(0.01,)).start()
        yield web
        web.shutdown()


@pytest.fixture
def db(postgresql_socket):
    with psycopg.connect(url_of(postgresql_socket), autocommit=True) as connection:
        connection.execute("DROP SCHEMA IF EXISTS monitoring, lineage_graph, public CASCADE; CREATE SCHEMA public")
        connection.execute("CREATE TABLE t (c timestamptz)")
        yield connection


def url_of(folder):
    return f"postgresql://postgres@/postgres?host={folder}&port=5432"


class Host:
    def __init__(self, folder, **settings):
        folder.mkdir(exist_ok=True)
        self.path, self.log = folder / "monitor.json", folder / "log"
        (folder / "alerts.json").write_text(json.dumps({"state_dir": "alerts", "log_file": "log"}))
        self.settings = {"host": folder.name, "alerts": f"{folder}/alerts.json", "state_dir": str(folder)}
        self.set(patience_seconds=0, **settings)

    def set(self, **settings):
        self.settings |= settings
        self.path.write_text(json.dumps(self.settings))

    def monitor(self, dag=None):
        return Monitor(config.load(self.path), dag)

    def command(self, *arguments):
        return main(["monitor", *arguments, "--config", str(self.path)])

    @property
    def alerts(self):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return [(alert["severity"], alert["source"]) for alert in map(json.loads, lines)]

    @property
    def records(self):
        return history.read(config=self.path).records


@pytest.fixture
def store(db, postgresql_socket):
    return {"access": {"url": url_of(postgresql_socket)}, "others": None}


@pytest.fixture
def fresh(store):
    settings = {"name": "fresh", "table": "t", "column": "c", "sla_minutes": 90}
    return {"fresh": {"kind": "freshness", "settings": settings, "database": store["access"], "every_minutes": 60}}


def by_name(results):
    return {result.name: result for result in results}


def test_a_pulse_alerts_once_and_pings_whatever_it_finds(tmp_path, web):
    one = Host(tmp_path / "a", scheduler_url=f"{web.url}/health", marquez=web.marquez, deadman_url=f"{web.url}/ping")
    assert one.command("pulse") == 0
    web.broken = {"health", "namespaces"}
    assert [one.command("pulse"), one.command("pulse")] == [1, 1]
    web.broken = set()
    assert one.command("pulse") == 0
    assert one.alerts == [(level, f"{name}@a") for level in ("critical", "info") for name in ("marquez", "scheduler")]
    assert web.calls.count("/ping") == 4
    assert len(one.records) == 8


def test_a_restart_within_the_patience_is_no_problem(tmp_path, web, monkeypatch):
    one = Host(tmp_path / "a", scheduler_url=f"{web.url}/health")
    one.set(patience_seconds=60)
    web.broken = {"health"}
    monkeypatch.setattr("time.sleep", lambda _seconds: web.broken.clear())
    assert (one.command("pulse"), one.alerts, web.calls) == (0, [], ["/health", "/health"])


def test_a_monitor_that_cannot_work_fails_and_stays_silent(tmp_path, web):
    one = Host(tmp_path / "a", scheduler_url=f"{web.url}/health", deadman_url=f"{web.url}/ping")
    (tmp_path / "a/results.sqlite").write_text("damaged" * 100)
    web.broken = {"health"}
    assert (one.command("pulse"), one.alerts) == (3, [("critical", "scheduler@a")])
    assert "/ping" not in web.calls
    one.path.write_text("{")
    assert one.command("pulse") == 3


def test_a_problem_ends_with_its_check(tmp_path, web):
    one = Host(tmp_path / "a", scheduler_url=f"{web.url}/health", metrics_dir=str(tmp_path))
    web.broken = {"health"}
    one.command("pulse")
    metrics = tmp_path / "lineage-monitor.prom"
    assert 'lineage_check_status{check="scheduler",kind="scheduler",severity="critical"} 1.0' in metrics.read_text()
    one.set(scheduler_url=None)
    one.command("pulse")
    assert one.alerts == [("critical", "scheduler@a"), ("info", "scheduler@a")]
    assert "scheduler" not in metrics.read_text()


def test_quiet_lineage_is_noticed_despite_the_canary(tmp_path, web):
    one = Host(tmp_path / "a", marquez=web.marquez, activity=ACTIVITY)
    web.lineage.store(run("lineage_canary", 0), run("lineage_canary.copy", 99, writes="lineage_canary.orders"))
    assert one.command() == 0
    web.lineage.store(run("etl", 25, writes=" ".join(f"t{n}" for n in range(450))), run("etl", 49, writes="old"))
    found = by_name(one.monitor().health())
    assert found["datasets"].values == {"total": 451, "updated": 0, "hours": 24, "watermark": ANY}
    assert found["stale-datasets"].values["names"] == ["db/old"]
    assert one.alerts == [("critical", "jobs@a"), ("critical", "datasets@a"), ("warning", "stale-datasets@a")]


def test_only_what_the_inventorys_jobs_write_counts(tmp_path, web):
    # The job's last run failed, and so named no output.
    web.lineage.store(run("etl", 49, "source", "orders"), run("etl", 1, "source", end="FAIL"))
    web.lineage.store(
        run("etl", 0, writes="busy", namespace="staging"), run("x", 99, "", "retired", namespace="staging")
    )
    web.lineage.store(run("view.db.source", 99, writes="source"))
    one = Host(tmp_path / "a", marquez=web.marquez, activity=ACTIVITY | {"namespaces": ["ns"]})
    found = by_name(one.monitor().health())
    assert (found["datasets"].status, found["stale-datasets"].values["names"]) == ("breach", ["db/orders"])


def test_the_reconciler_must_have_worked_within_five_minutes(tmp_path):
    file, now = tmp_path / "status.json", datetime.now(UTC).timestamp()
    one = Host(tmp_path / "a", reconciler={"status": str(file), "unit": "lineage-runs"})
    assert "are not reconciled" in one.monitor().pulse()[0].message
    for since, succeeded, ok in ((now, None, True), (0, now - 3600, False), (0, now, True)):
        file.write_text(json.dumps({"format": 1, "since": since, "succeeded_at": succeeded, "error": "No database."}))
        (found,) = one.monitor().pulse()
        assert (found.ok, "60 minutes ago" in found.message, "No database." in found.message) == (ok, not ok, not ok)
    assert one.alerts == [("critical", "reconciler@a"), ("info", "reconciler@a")] * 2


def test_without_an_airflow_each_namespace_counts_apart(tmp_path, web):
    one = Host(tmp_path / "a", marquez=web.marquez, activity=ACTIVITY)
    web.lineage.store(run("etl", 0, namespace="staging"), run("etl", 900, namespace="retired"))
    assert one.command() == 1
    web.lineage.store(run("etl", 25))
    assert "had no update: ns, retired." in by_name(one.monitor().health())["jobs"].message
    assert one.alerts == [("critical", "jobs@a")] * 2


def test_each_new_root_cause_alerts_once(tmp_path, web):
    one = Host(tmp_path / "a", marquez=web.marquez, activity=ACTIVITY)
    web.lineage.store(run("old", 900, writes="retired"), run("etl", 0, writes="busy"))
    counts = []
    for runs, hours in enumerate((1, 50, 50, 1, 49), 1):
        web.lineage.lose(lambda event: event["job"]["name"] == "load")
        web.lineage.store(*(run("load", hours, writes="orders") for _ in range(runs)))
        one.command()
        counts.append(len(one.alerts))
    assert counts == [1, 2, 2, 2, 3]
    assert set(one.alerts) == {("warning", "stale-datasets@a")}
    assert re.search("Root cause: db/orders is not .* Root cause: db/retired", one.log.read_text().splitlines()[1])


def broken_chain(web, hours):
    """`load` has failed since, and the tables after it were each written an hour later."""
    owned = [{"ownership": {"owners": [{"name": name}]}} for name in ("ops", "finance")]
    web.lineage.store(
        run("load", hours, "", "shop.public.t shop.public.other", job_facets=owned[0]), run("busy", 0, "", "x")
    )
    web.lineage.store(run("load", 1, end="FAIL", job_facets=owned[0], errorMessage={"message": "No file"}))
    web.lineage.store(run("clean", hours - 1, "shop.public.t", "shop.public.u"))
    web.lineage.store(run("sum", hours - 2, "shop.public.u", "shop.public.v", job_facets=owned[1]))


def test_one_root_cause_is_one_alert_however_many_tables_turn_stale(tmp_path, web):
    one = Host(tmp_path / "a", marquez=web.marquez)
    broken_chain(web, 50.5)
    for hours, stale in ((50, 2), (49, 3), (48, 4)):
        one.set(activity=ACTIVITY | {"stale_hours": hours})
        found = by_name(one.monitor().health())["stale-datasets"]
        assert (found.values["stale"], found.values["root_causes"]) == (stale, ["ns/load"])
    (alert,) = map(json.loads, one.log.read_text().splitlines())
    hit = "shop.public.other, shop.public.t, shop.public.u, shop.public.v"
    assert f"Root cause: load failed 1 hour ago: No file. It hits {hit}. Owners: ops, finance." in alert["message"]


def test_freshness_checks_with_one_root_cause_raise_one_alert(tmp_path, web, db, fresh):
    db.execute("INSERT INTO t VALUES (now() - interval '1 day'); CREATE TABLE u AS TABLE t")
    checks = {
        name: fresh["fresh"] | {"settings": fresh["fresh"]["settings"] | {"name": name, "table": name}} for name in "tu"
    }
    one = Host(tmp_path / "a", marquez=web.marquez, graph={"access": None, "kept_up": True}, checks=checks)
    broken_chain(web, 24)
    one.command("pulse")
    results = [one.monitor().tables([name])[0] for name in "tutu"]
    assert [("Root cause: load failed" in found.message, found.ok) for found in results] == [(True, False)] * 4
    assert one.alerts == [("critical", "t")]
    db.execute("INSERT INTO t VALUES (now())")
    one.monitor().tables(["t", "u"])
    assert one.alerts[1:] == [("info", "t"), ("critical", "u")]


def test_a_test_alert_needs_a_channel(tmp_path, backend, caplog):
    one = Host(tmp_path / "a")
    assert one.command("test-alerts") == 3
    assert "has no channel for alerts" in caplog.text
    Path(one.settings["alerts"]).write_text(json.dumps({"state_dir": "alerts", "webhook": {"url": backend.url}}))
    assert one.command("test-alerts") == 0
    assert [json.loads(body)["severity"] for body in backend.stored] == ["critical", "info"]


def test_problems_fails_until_a_recheck_finds_them_ended(tmp_path, web, db, fresh, monkeypatch, capsys):
    one = Host(tmp_path / "a", scheduler_url=f"{web.url}/health", checks=fresh, marquez=web.marquez, activity=ACTIVITY)
    assert (one.command("problems"), one.command("recheck"), web.calls) == (0, 0, [])
    web.broken = {"health"}
    web.lineage.store(run("etl", 25))
    one.command("pulse")
    one.command("health")
    one.monitor().tables(["fresh"])
    one.set(patience_seconds=60, canary={"access": {}})
    monkeypatch.setattr("lineage_agent.monitoring.monitor.finding._RETRY_SECONDS", None)  # waiting would fail
    assert one.command("recheck") == 1
    capsys.readouterr()
    assert one.command("problems") == 1
    lines = [line.partition(":")[0] for line in capsys.readouterr().out.splitlines()]
    assert lines == ["UNKNOWN fresh", "BREACH jobs", "BREACH scheduler"]
    web.broken = set()
    web.lineage.store(run("etl", 0))
    one.set(checks={})
    assert (one.command("recheck"), one.command("problems")) == (0, 0)
    assert "canary" not in {record.name for record in one.records}


def test_a_recheck_runs_only_what_has_a_problem(tmp_path, web, monkeypatch):
    one = Host(tmp_path / "a", scheduler_url=f"{web.url}/health", canary={"access": {}})
    for ok in (False, True):
        monkeypatch.setattr(
            "lineage_agent.monitoring.monitor.rounds.prove", lambda *_, ok=ok: outcome("canary", ok, ".")
        )
        assert one.command("recheck" if ok else "health") == (not ok)
    assert (one.alerts, web.calls) == ([("critical", "canary@a"), ("info", "canary@a")], [])


@pytest.mark.parametrize(
    ("problem", "since", "checked", "warns"),
    [(None, 9999, 0, False), ("Not live.", 60, 0, False), ("Not live.", 400, 0, True), (None, 0, 4000, True)],
)
def test_a_branch_that_does_not_go_live_is_a_warning(tmp_path, problem, since, checked, warns):
    times = {"since": time.time() - since, "checked": time.time() - checked}
    (tmp_path / "status.json").write_text(json.dumps({"branch": "main", "problem": problem, **times}))
    one = Host(tmp_path / "a", follower={"status": str(tmp_path / "status.json"), "seconds": 60})
    one.command("pulse")
    assert one.alerts == [("warning", "branch@a")] * warns


def test_a_failed_retention_pass_is_critical(tmp_path, monkeypatch):
    one = Host(tmp_path / "a", retention_unit="lineage-retention.service")
    for failed in (["lineage-retention.service"], []):
        monkeypatch.setattr(systemd, "unit_is", lambda _state, unit, failed=failed: unit in failed)
        one.command("pulse")
    assert one.alerts == [("critical", "retention:marquez@a"), ("info", "retention:marquez@a")]


@pytest.mark.parametrize(
    ("url", "added"),
    [
        ("postgresql://u:p@db.test/d", "?sslmode=verify-full&sslrootcert=%2Fca"),
        ("postgresql://u@localhost,db.test:1/d?x=y", "&sslmode=verify-full&sslrootcert=%2Fca"),
        ("postgresql:///d?host=2001:db8::1", "&sslmode=verify-full&sslrootcert=%2Fca"),
        ("postgresql://db.test/d?sslmode=verify-ca", "&sslrootcert=%2Fca"),
        ("postgresql://db.test/d?sslmode=require", ""),
        ("postgresql://u:p@[::1]:5432/d", ""),
        ("postgresql://u@%2Frun%2Fpostgresql/d", ""),
    ],
)
def test_a_url_file_verifies_another_host_unless_it_says_otherwise(tmp_path, url, added):
    (tmp_path / "url").write_text(url)
    access = {"url_file": tmp_path / "url", "tls": {"sslmode": "verify-full", "sslrootcert": "/ca"}}
    assert postgres.url_of(access) == url + added


def test_marquez_down_is_one_alert_and_a_broken_listing_is_unknown(tmp_path, web):
    one = Host(tmp_path / "a", marquez=web.marquez, activity=ACTIVITY)
    web.broken = {"namespaces"}
    assert [result.status for result in one.monitor().health()] == ["breach", *["unknown"] * 4]
    assert one.alerts == [("critical", "marquez@a")]
    web.broken = {"lineage"}
    assert one.command() == 2
    assert ("warning", "stale-datasets@a") in one.alerts


def test_the_store_gets_what_it_missed_and_what_a_rollback_took(tmp_path, web, db, store):
    one = Host(tmp_path / "a", scheduler_url=f"{web.url}/health", store=store | {"access": {"url": url_of(tmp_path)}})
    assert one.command("pulse") == 1
    assert "results may lack" in history.read(config=one.path).warnings[0]
    one.set(store=store)
    for loss in ("SELECT", "DROP SCHEMA monitoring CASCADE", "DELETE FROM monitoring.lineage_health_checks"):
        db.execute(loss)
        assert one.command("pulse") == 0
        assert {row[0] for row in db.execute(STORED)} == {record.id for record in one.records}
    assert len(one.records) == 8
    assert one.alerts == [("warning", "store@a"), ("info", "store@a")]


def test_the_store_keeps_out_of_a_restore_and_of_an_empty_database(tmp_path, db, store):
    one = Host(tmp_path / "a", store=store)
    db.execute("SELECT pg_advisory_lock(hashtext('lineage_stack_state'))")
    assert one.command("pulse") == 0
    db.execute("SELECT pg_advisory_unlock_all(); DROP TABLE t")
    assert "the database is empty" in one.monitor().pulse()[0].message
    assert db.execute("SELECT to_regnamespace('monitoring')").fetchone() == (None,)


def test_a_dump_holds_the_history_and_loading_it_loses_no_later_result(tmp_path, db, store, postgresql_socket):
    database = Database("postgres", "postgres", [f"--host={postgresql_socket}", "--port=5432", "--username=postgres"])
    one = Host(tmp_path / "a", store=store)
    one.command("pulse")
    database.dump(tmp_path / "dump")
    one.command("pulse")
    database.replace(tmp_path / "dump")
    assert db.execute(STORED).rowcount == 1
    one.command("pulse")
    assert db.execute(STORED).rowcount == 3


def test_a_stopped_containers_engine_is_not_asked(monkeypatch):
    monkeypatch.setattr(systemd, "unit_is", lambda *_: False)
    monkeypatch.setattr("subprocess.run", None)
    with pytest.raises(AgentError, match=r"marquez-db\.service is not running"):
        postgres.connect({"container": "marquez-db", "url": "postgresql://"}, "test")


def test_a_pulse_keeps_the_graph_up_and_tells_how_far_it_is(tmp_path, web, db, store, monkeypatch):
    one = Host(tmp_path / "a", marquez=web.marquez, store=store, graph={"access": store["access"], "kept_up": True})
    web.lineage.store(*(run("etl", hours, writes=[table("t", "a")]) for hours in range(500)))
    monkeypatch.setattr("lineage_agent.monitoring.monitor.lineage._GRAPH_SECONDS", 0)
    found = [by_name(one.monitor().pulse())["graph:marquez"] for _ in range(8)]
    assert (found[0].ok, "is being built" in found[0].message, found[0].values["share"] < 0.5) == (True, True, True)
    assert found[-1].values == {"share": 1}
    assert db.execute("SELECT count(*) FROM lineage_graph.runs").fetchone() == (500,)
    web.broken = {"namespaces"}
    one.command("pulse")
    assert one.alerts == [("critical", "marquez@a")]


def test_a_name_stays_text_in_the_store(tmp_path, db, store, fresh):
    one = Host(tmp_path / "a", store=store, checks=fresh)
    dag = "'; DROP TABLE t; -- \\q :x é"
    one.monitor(dag).tables(["fresh"])
    (tmp_path / "a/results.sqlite").unlink()
    assert [(record.dag, record.subject, record.status) for record in one.records] == [(dag, "t.c", "unknown")]


def test_history_outlives_a_host_counts_once_and_expires(tmp_path, db, store):
    a, b = Host(tmp_path / "a", store=store | {"others": ["b"]}), Host(tmp_path / "b", store=store)
    for one in (a, b, Host(tmp_path / "gone", store=store)):
        one.command("pulse")
    assert [[record.host for record in one.records] for one in (a, b)] == [["a", "gone"], ["b"]]
    db.execute("UPDATE monitoring.lineage_health_checks SET checked_at = now() - interval '32 days' WHERE host > 'b'")
    a.command("pulse")
    assert db.execute("SELECT max(host) FROM monitoring.lineage_health_checks").fetchone() == ("b",)


def test_one_host_alerts_for_what_tasks_find_on_others(tmp_path, db, store, fresh):
    scheduler = Host(tmp_path / "scheduler", store=store, checks=fresh, adopted=["fresh"])
    first, second = (Host(tmp_path / name, store=store, checks=fresh, delegated=["fresh"]) for name in ("w1", "w2"))
    for worker, age in ((first, "2 hours"), (second, "100 minutes"), (second, "1 minute")):
        db.execute("INSERT INTO t VALUES (now() - %s::interval)", [age])
        worker.monitor("hourly").tables(["fresh"])
        scheduler.command("pulse")
    assert (scheduler.alerts, first.alerts, second.alerts) == ([("critical", "fresh"), ("info", "fresh")], [], [])
    assert '"dag": "hourly"' in scheduler.log.read_text()


def test_the_audit_waits_for_another_hosts_backlog_and_for_marquez(tmp_path, web, store, spool, monkeypatch):
    run = {"id": "1", "dag": "etl", "dag_run": "r", "state": "success", "ends": ["COMPLETE"], "emits": True}
    ended = datetime.now(UTC).timestamp() - 1800
    answer = json.dumps({"value": [run | {"started": ended, "ended": ended}]})
    (status := tmp_path / "status.json").write_text('{"format": 1, "since": 0}')
    settings = {"namespace": "ns", "hours": 1, "airflow": ["echo", answer], "spool": str(spool)}
    settings |= {"reconciler": str(status), "state": f"{tmp_path}/audit.json"}
    monkeypatch.setattr("lineage_agent.monitoring.audit.backend.Backend._find", lambda *_: None)
    monkeypatch.setattr(catalog.Catalog, "events", lambda *_: [])
    scheduler = Host(tmp_path / "scheduler", store=store, marquez=web.marquez, audit=settings)
    worker = Host(tmp_path / "worker", store=store, spools=[str(spool)])
    for waiting, status in ((1, "ok"), (0, "breach")):
        figures = {"backlog": waiting, "oldest_age_seconds": 1700 * waiting}
        monkeypatch.setattr(host, "backlog", lambda name, _, figures=figures: outcome(name, True, ".", **figures))
        worker.command("pulse")
        assert by_name(scheduler.monitor().pulse())["runs"].status == status
    web.broken = {"namespaces"}
    assert by_name(scheduler.monitor().pulse())["runs"].values == {"waits_for": "marquez"}
    assert scheduler.alerts == [("critical", "runs@scheduler"), ("critical", "marquez@scheduler")]


def test_a_duckdb_check_keeps_its_baseline_until_it_is_accepted(tmp_path, monkeypatch):
    monkeypatch.setattr(declared, "_owner", lambda _path: (0, 0, []))
    path = str(tmp_path / "w.duckdb")
    drift = {"kind": "schema-drift", "settings": {"name": "d", "table": "t"}, "database": {"path": path}}
    monkeypatch.setattr(config, "PATH", Host(tmp_path / "a", checks={"d": drift}).path)
    for change, arguments, status in (
        ("CREATE TABLE t AS SELECT 1 AS a", ["d"], 2),
        ("ALTER TABLE t ADD b int", [], 1),
        ("SELECT 1", ["--accept", "d"], 0),
        ("SELECT 1", ["other"], 3),
    ):
        with duckdb.connect(path) as connection:
            connection.execute(change)
        assert main(["check", *arguments]) == status


@pytest.mark.skipif(os.geteuid(), reason="only root can give files away")
def test_a_duckdb_file_is_opened_by_whoever_could_change_it(tmp_path):
    (tmp_path / "mine").mkdir()
    (file := tmp_path / "mine/w.duckdb").touch()
    assert declared._owner(file)[0] == 0
    os.chown(file.parent, 65534, -1)
    assert declared._owner(file)[0] == 65534
    os.chown(file, 54321, 54321)
    assert declared._owner(file) == (54321, 54321, [])


def test_a_task_asks_through_the_socket(tmp_path, web, db, fresh):
    one = Host(tmp_path / "a", checks=fresh, marquez=web.marquez)
    db.execute("INSERT INTO t VALUES (now())")
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        address = f"{folder}/s"
        with pytest.raises(AgentError, match="No monitor listens"):
            run_declared("fresh", address=address)
        listener.bind(address)
        listener.listen()
        (thread := threading.Thread(target=server.serve, args=(listener, one.path, 1))).start()
        assert run_declared("fresh", dag="hourly", address=address).ok
        assert [result.name for result in run_monitor(address=address)] == ["marquez"]
        with pytest.raises(AgentError, match="has no check 'stale'"):
            run_declared("stale", address=address)
        thread.join()
    assert [(record.name, record.dag) for record in one.records] == [("fresh", "hourly"), ("marquez", None)]


@pytest.mark.parametrize(
    ("state", "change", "reported", "expected"),
    [
        ("success", "", {}, "OK canary"),
        ("success", "", {"facets": {}}, "Marquez has no completed run of copy"),
        ("success", "", {"reconciled": True}, "Marquez has no completed run of copy"),
        ("success", "", {"state": "RUNNING"}, "Marquez has no completed run of copy"),
        ("success", "", {"outputDatasetVersions": []}, "without the tables of copy"),
        ("failed", "", {}, "is failed in Airflow (copy is failed)"),
        ("queued", "", {}, "is queued in Airflow"),
        ("success", "UPDATE dag SET is_paused = true", {}, "is paused"),
        ("success", "UPDATE job SET latest_heartbeat = '2000-01-01'", {}, "UNKNOWN canary: The canary was not started"),
    ],
)
def test_the_canary_needs_its_own_run_in_marquez(
    tmp_path, web, db, store, monkeypatch, state, change, reported, expected
):
    db.execute(
        "CREATE TABLE dag AS SELECT 'lineage_canary' AS dag_id, false AS is_paused;"
        "CREATE TABLE job AS SELECT 'SchedulerJob' AS job_type, 'running' AS state, now() AS latest_heartbeat;"
        "CREATE TABLE dag_run (dag_id text, run_id text, state text);"
        f"CREATE TABLE task_instance (LIKE dag_run, task_id text); {change}"
    )

    def trigger(_airflow, run_id, _timeout):
        db.execute("INSERT INTO dag_run VALUES ('lineage_canary', %s, %s)", [run_id, state])
        db.execute("INSERT INTO task_instance SELECT *, 'copy' FROM dag_run")
        run = {"state": "COMPLETED", "inputDatasetVersions": [1], "outputDatasetVersions": [1]}
        facets = {"airflow": {"dagRun": {"run_id": run_id}}}
        facets |= {"lineageStack_reconciled": {}} if "reconciled" in reported else {}
        run |= {"facets": facets} | reported
        event = {"run": {"runId": "id", "facets": run["facets"]}}
        event["job"] = {"namespace": "ns", "name": "lineage_canary.copy"}
        web.answers |= {"/api/v1/events/lineage": {"events": [event]}, "/api/v1/jobs/runs/id": run}

    monkeypatch.setattr(canary, "_trigger", trigger)
    settings = {"airflow": [], "access": store["access"], "namespace": "ns", "timeout": -1}
    assert expected in str(Host(tmp_path / "a", marquez=web.marquez, canary=settings).monitor().health()[-1])
    assert set(web.calls) <= {"/api/v1/namespaces", *web.answers}


def test_disks_certificates_and_backups(tmp_path, monkeypatch):
    usage = os.statvfs_result((4096, 4096, 1000, 150, 100, 100, 50, 50, 0, 255))
    monkeypatch.setattr(os, "statvfs", lambda _path: usage)
    disks = [host.disk("disk", tmp_path, *limits) for limits in ((90, 95), (85, 95), (80, 89))]
    assert [(disk.ok, disk.severity) for disk in disks] == [(True, "warning"), (False, "warning"), (False, "critical")]
    assert host.mount_points(["/", "/not/there/yet"]) == [Path("/")]

    certificates.ensure(["example.com"], 1, folder=tmp_path, group=None)
    assert [host.certificate("c", tmp_path / "host.pem", days).ok for days in (360, 370)] == [True, False]

    failed = set()
    monkeypatch.setattr(systemd, "unit_is", lambda _state, unit: unit in failed)
    record, timer = tmp_path / "last.json", tmp_path / "backup.timer"
    timer.touch()
    assert host.backup("b", record, timer, 26).ok
    os.utime(timer, (0, 0))
    assert "no backup yet" in str(host.backup("b", record, timer, 26).condition())
    record.write_text(json.dumps({"time": (datetime.now(UTC) - timedelta(hours=25)).isoformat()}))
    assert [host.backup("b", record, timer, hours).ok for hours in (26, 24)] == [True, False]
    failed.add("backup.service")
    assert host.backup("b", record, timer, 26).condition().severity == "critical"


def test_a_backlog_counts_once_it_is_late_or_has_no_relay(spool, backend, start_relay, event, eventually):
    backend.answer = lambda _request: 503
    relay = start_relay(spool, backend.url)
    relay.post(event())
    eventually(lambda: host.inspect(spool)["last_error"])
    assert (found := host.backlog("backlog", spool)).ok
    assert found.values["backlog"] == 1
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lineage_agent.delivery.spool.status.LATE_SECONDS", -1)
        assert "Delivery fails" in host.backlog("backlog", spool).condition().message
    relay.kill()
    assert "not running" in str(late := host.backlog("backlog", spool))
    assert (late.status, late.severity) == ("breach", "critical")


def test_dropped_events_are_critical_for_a_day(spool, backend, start_relay, event):
    start_relay(spool, backend.url).post(event())
    with Spool(spool) as opened, opened.ledger() as counts:
        counts.count_dropped()
    found = host.backlog("backlog", spool)
    assert (found.status, found.severity, "dropped" in found.message) == ("breach", "critical", True)
    with Spool(spool) as opened, opened.ledger() as counts:
        counts.dropped_at -= 86402
    assert host.backlog("backlog", spool).ok
