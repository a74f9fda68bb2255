"""What version 0.1.0's checks and monitor stored. Its code made the files beside this one: never edit them."""

import json
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import psycopg
import pytest

from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.monitor import critical_problems
from lineage_agent.alerts import AlertConfig, Alerter, Fine, Problem, Webhook
from lineage_agent.checks import SchemaDrift, Volume, run_check
from lineage_agent.monitoring.alerts import channels
from lineage_agent.monitoring.checks import drift
from lineage_agent.monitoring.checks.baseline import Baseline
from lineage_agent.monitoring.checks.table import Column, Table
from lineage_agent.monitoring.monitor import board
from lineage_agent.monitoring.monitor.config import Config
from lineage_agent.monitoring.monitor.journal import Journal
from lineage_agent.monitoring.monitor.store import Store

HERE = Path(__file__).parent
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
RESULTS = [
    ("pulse", "scheduler", "breach", None),
    ("pulse", "store", "ok", None),
    ("table", "orders-fresh", "breach", "hourly"),
    ("table", "orders-shape", "ok", "hourly"),
]


@pytest.fixture
def state(tmp_path):
    return shutil.copytree(HERE / "state", tmp_path / "var/lib/lineage-monitor")


def test_checks_find_their_baselines(tmp_path):
    folder = shutil.copytree(HERE / "checks", tmp_path / "checks")
    with duckdb.connect() as db:
        db.execute("CREATE SCHEMA raw; CREATE TABLE raw.orders AS SELECT range AS id, 1 AS note FROM range(10)")
        shape, size = (
            run_check(kind(schema="raw", table="orders"), db, state_dir=folder) for kind in (SchemaDrift, Volume)
        )
    assert (shape.status, shape.values["retyped"], shape.values["removed"]) == ("breach", ["note"], [])
    assert (size.status, size.values["average"], size.values["periods"]) == ("breach", 100, 3)


def test_a_declared_check_finds_its_baseline(state):
    columns = [Column("id", "integer", "integer")]
    table = Table("postgresql://127.0.0.1:15023/postgres", "raw", "orders", "", columns, lambda _query: [], str)
    check = SchemaDrift(name="orders-shape", schema="raw", table="orders")
    baseline = Baseline(check, table, state / "baselines/orders-shape", LONG_AGO)
    assert drift.measure(table, baseline, accept=False).values["removed"] == ["ordered_at"]


def test_open_problems_stay_open_and_waiting_alerts_go_out(state, tmp_path, monkeypatch):
    posted = []
    monkeypatch.setattr(channels, "_post", lambda _webhook, _timeout, alert: posted.append(alert))
    hook = Webhook(url="http://127.0.0.1")
    alerter = Alerter(AlertConfig(name="monitor", state_dir=state / "alerts", log_file=tmp_path / "log", webhook=hook))
    assert alerter.report(Problem("scheduler@one", "Still down."), Fine("orders-fresh")) == []
    assert [(alert.severity, alert.source, alert.dag) for alert in posted] == [
        ("critical", "scheduler@one", None),
        ("critical", "orders-fresh", "hourly"),
        ("info", "orders-fresh", "hourly"),
    ]
    assert alerter.open_sources() == ["scheduler@one"]


def test_the_board_opens(state, tmp_path):
    before = json.loads((state / "board/latest.json").read_text())
    board.post(Config(host="one", alerts="", state_dir=str(state)), [], None)
    assert json.loads((state / "board/latest.json").read_text()) == before
    (tmp_path / "etc/lineage-stack").mkdir(parents=True)
    (tmp_path / "etc/lineage-stack/monitor.json").touch()
    assert [problem["name"] for problem in critical_problems(False, tmp_path)] == ["orders-fresh", "scheduler"]


def test_the_results_open_from_the_file_and_from_the_schema(state, postgresql_programs, postgresql_socket):
    kept = Journal(state).since(LONG_AGO)
    assert [(record.round, record.name, record.status, record.dag) for record in kept] == RESULTS
    assert kept[2].values["sla_minutes"] == 90

    url = f"postgresql://postgres@/postgres?host={postgresql_socket}&port=5432"
    load = [postgresql_programs / "psql", url, "-Xq", "-vON_ERROR_STOP=1", "--file", HERE / "monitoring.sql"]
    subprocess.run(load, check=True, capture_output=True)
    store = Store({"access": {"url": url}}, "one")
    assert sorted(store.since(LONG_AGO), key=lambda record: record.checked_at) == kept
    with psycopg.connect(url, autocommit=True) as db:
        db.execute("DELETE FROM monitoring.table_checks")
    assert store.catch_up(Journal(state), LONG_AGO.date()) == 2
