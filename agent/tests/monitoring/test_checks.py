"""Every check on real tables of PostgreSQL and DuckDB."""

import json
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import duckdb
import psycopg
import psycopg2
import pytest

from lineage_agent.checks import (
    CheckFailedError,
    ConfigError,
    Distribution,
    Freshness,
    SchemaDrift,
    Volume,
    load_suite,
    raise_for_status,
    run_check,
)
from lineage_agent.cli import main
from lineage_agent.monitoring.checks import runner

PASSWORD = "s3cr3t@/x"
# The second time that Berlin's clocks show 02:10 that night.
NOW = datetime(2025, 10, 26, 1, 10, tzinfo=UTC)
FRESH = Freshness(table="t", column="c", sla_minutes=90)


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return NOW

    monkeypatch.setattr(runner, "datetime", Clock)
    monkeypatch.setenv("LINEAGE_STATE_DIR", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture(scope="module")
def server(postgresql_socket):
    with psycopg.connect(host=postgresql_socket, port=5432, user="postgres", autocommit=True) as admin:
        admin.execute(f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data")
        yield admin


class Warehouse:
    def __init__(self, db, execute):
        self.db, self.execute = db, execute

    def fill(self, kind, *values):
        rows = ", ".join("(NULL)" if value is None else f"('{value}')" for value in values)
        insert = f"INSERT INTO t VALUES {rows}" if values else ""
        self.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (c {kind}); {insert}")

    def resize(self, rows):
        self.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT * FROM generate_series(1, {rows}) g(c)")

    def run(self, check, **options):
        return run_check(check, self.db, **options)


@pytest.fixture
def postgres(server):
    server.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return Warehouse(f"postgresql://postgres@/postgres?host={server.info.host}&port=5432", server.execute)


@pytest.fixture
def duck(tmp_path):
    path = tmp_path / "data" / "ware house.duckdb"
    path.parent.mkdir()

    def execute(statements):
        with duckdb.connect(path) as connection:
            connection.execute(statements)

    return Warehouse(str(path), execute)


@pytest.fixture(params=["postgres", "duck"])
def warehouse(request):
    return request.getfixturevalue(request.param)


def ago(**span):
    return (NOW - timedelta(**span)).isoformat(" ")


def expect(result, status, words=""):
    assert (result.status, words in result.message) == (status, True), result.message
    return result.values


def test_freshness(warehouse):
    warehouse.fill("timestamptz", ago(minutes=90), ago(days=3), None)
    assert expect(warehouse.run(FRESH), "ok")["age_minutes"] == 90
    warehouse.fill("timestamptz", ago(minutes=91))
    assert expect(warehouse.run(FRESH), "breach")["newest"] == "2025-10-25T23:39:00+00:00"
    for kind, values, words in [
        ("timestamptz", [], "no rows"),
        ("timestamptz", [None], "only NULLs"),
        ("timestamp", ["-infinity"], "only NULLs"),
        ("text", [ago(minutes=1), "yesterday"], "holds text that is no time"),
        ("text", [""], "only NULLs"),
        ("integer", [20251026], "too small for times"),
        ("boolean", ["true"], "holds no times"),
    ]:
        warehouse.fill(kind, *values)
        expect(warehouse.run(FRESH), "unknown", words)
    expect(warehouse.run(Freshness(table="t", column="d", sla_minutes=1)), "unknown", 'no column "d". It has "c"')


@pytest.mark.parametrize(
    ("kind", "value", "zone", "age"),
    [
        ("timestamp(3)", "2025-10-26 01:00", "UTC", 10),
        ("timestamp", "2025-10-25 21:00", "America/New_York", 10),
        ("timestamptz", "2025-10-26 03:00:00+02", "America/New_York", 10),
        ("timestamp", "2025-10-26 02:50", "Europe/Berlin", 20),
        ("timestamp", "2025-10-26 02:05", "Europe/Berlin", 5),
        ("date", "2025-10-26", "Europe/Berlin", 190),
        ("timestamp", "2025-10-26 01:14", "UTC", 0),
    ],
)
def test_ages_do_not_depend_on_the_session(warehouse, kind, value, zone, age):
    warehouse.fill(kind, value)
    check = Freshness(table="t", column="c", sla_minutes=200, timezone=zone)
    assert expect(warehouse.run(check), "ok")["age_minutes"] == age


SECONDS = int(NOW.timestamp()) - 600


@pytest.mark.parametrize(
    ("kind", "values", "age"),
    [
        ("integer", [SECONDS, 0], 10),
        ("bigint", [SECONDS * 10**3], 10),
        ("bigint", [SECONDS * 10**6], 10),
        ("bigint", [SECONDS * 10**9], 10),
        ("bigint", [SECONDS, (SECONDS - 60) * 10**3], 10),
        ("numeric(16, 3)", [SECONDS - 0.6], 10.01),
        ("double precision", [SECONDS], 10),
        ("text", [SECONDS * 10**3], 10),
        ("text", ["2025-10-26T01:00:00Z", "", "2025-10-26T05:00:00+05:30"], 10),
        ("varchar(40)", ["2025-10-26t01:00z"], 10),
        ("text", ["2025-10-25 20:00:00.000000000 -0500"], 10),
        ("text", ["2025-10-26T03:00+02"], 10),
        ("text", ["2025-10-26T06:30:00", "2025-10-25"], 10),
        ("text", ["2025-10-26 06:30", "2025-10-26T00:30:00Z"], 10),
        ("text", ["2025-10-26 06:30", "2025-10-26T01:05:00Z"], 5),
        ("text", ["2025-10-26"], 400),
    ],
)
def test_epoch_numbers_and_iso_text_are_times(warehouse, kind, values, age):
    warehouse.fill(kind, None, *values)
    names = {"table": "t", "column": "c", "timezone": "Asia/Kolkata"}
    assert expect(warehouse.run(Freshness(**names, sla_minutes=400)), "ok")["age_minutes"] == age
    if age < 60:
        assert warehouse.run(Volume(**names, window_minutes=int(age) + 1)).values["rows"] in (1, 2)
        assert warehouse.run(Volume(**names, window_minutes=int(age) - 1)).values["rows"] == 0


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "<+0530>-05:30"])
@pytest.mark.parametrize("kind", ["timestamp", "text"])
def test_a_time_without_a_zone_is_in_the_servers(postgres, zone, kind):
    postgres.fill(kind, "2025-10-26 01:10")
    postgres.execute(f"ALTER DATABASE postgres SET timezone = '{zone}'")
    try:
        assert expect(postgres.run(FRESH), "breach")["age_minutes"] == 330
        with psycopg.connect(postgres.db) as connection:
            connection.execute("SET timezone = 'America/New_York'")
            assert run_check(FRESH, connection).values["age_minutes"] == 330
        expect(postgres.run(Freshness(table="t", column="c", sla_minutes=1, timezone="UTC")), "ok")
    finally:
        postgres.execute("ALTER DATABASE postgres RESET timezone")


def test_duckdbs_zone_is_the_hosts(duck, start_python, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Kolkata")
    duck.fill("timestamp", "2025-10-26 01:10")
    options = ["--db", duck.db, "--table", "t", "--column", "c", "--sla-minutes", "1", "--json"]
    found = json.load(start_python("-m", "lineage_agent", "freshness", *options).stdout)
    assert found["values"]["newest"] == "2025-10-25T19:40:00+00:00"


@pytest.mark.parametrize("future", [ago(minutes=-6), "infinity"])
def test_a_future_row_does_not_keep_a_table_fresh(warehouse, future):
    warehouse.fill("timestamptz", future, ago(days=1))
    expect(warehouse.run(FRESH), "unknown", "future")
    expect(warehouse.run(Freshness(table="t", column="c", sla_minutes=90, ignore_future=True)), "breach")


def test_volume_against_earlier_runs(warehouse):
    def run(rows, **options):
        warehouse.resize(rows)
        return warehouse.run(Volume(table="t"), **options)

    assert [(result.status, result.severity) for result in map(run, (0, 90, 9000, 110))] == [
        ("unknown", "critical"),
        *[("unknown", "warning")] * 3,
    ]
    assert expect(run(150), "ok")["average"] == 100
    expect(run(0), "breach")
    expect(run(0, accept=True), "breach")
    expect(run(1000), "breach", "+757.1%")
    assert {warehouse.run(Volume(table="t")).status for _ in range(7)} == {"breach"}
    expect(run(1000, accept=True), "ok")
    assert expect(run(499), "breach")["average"] == 1000


def test_volume_against_earlier_windows(warehouse, state):
    def run(*per_day):
        warehouse.fill("timestamptz", *[ago(days=day, hours=1) for day, n in enumerate(per_day) for _ in range(n)])
        return warehouse.run(Volume(table="t", column="c"))

    values = expect(run(10, 9, 200, 0, 11, 10, 0, 0, 10), "ok")
    assert (values["rows"], values["average"], values["periods"]) == (10, 10, 4)
    expect(run(4, 10, 10, 10), "breach", "-60.0%")
    expect(run(0, 10, 10, 10), "breach")
    expect(run(10, 10, 10), "unknown", "needs 3")
    expect(run(), "unknown")
    assert not state.exists()


def test_volume_by_date_counts_complete_days(warehouse):
    warehouse.fill("date", "2025-10-26", *[f"2025-10-{day}" for day in (22, 23, 24, 25)] * 4)
    assert expect(warehouse.run(Volume(table="t", column="c", timezone="Europe/Berlin")), "ok")["rows"] == 4
    expect(warehouse.run(Volume(table="t", column="c", window_minutes=60)), "unknown", "whole days")


def test_schema_drift(warehouse):
    check = SchemaDrift(table="t")
    warehouse.execute("CREATE TABLE t AS SELECT 1 AS a, 2 AS b, 3 AS c, 4 AS d")
    expect(warehouse.run(check), "unknown", "no baseline")
    expect(warehouse.run(check), "ok")
    warehouse.execute("DROP TABLE t; CREATE TABLE t AS SELECT 2 AS b, 1 AS a, 3::bigint AS c, 5 AS e")
    for _ in range(2):
        values = expect(warehouse.run(check), "breach", 'removed "d"')
        assert [values[key] for key in ("added", "removed", "retyped", "reordered")] == [["e"], ["d"], ["c"], True]
    expect(warehouse.run(check, accept=True), "ok")
    expect(warehouse.run(check), "ok")
    warehouse.execute("DELETE FROM t")
    expect(warehouse.run(check), "unknown", "no rows")


def test_distribution(warehouse):
    def run(*values, kind="text", **limits):
        warehouse.fill(kind, *values)
        return warehouse.run(Distribution(table="t", column="c", **limits))

    assert expect(run(None, *range(19)), "ok")["null_percent"] == 5
    expect(run(None, *range(18)), "breach", "5.263% are NULL")
    assert expect(run(1, 1, 1, 2, kind="json", max_top_percent=75), "ok")["distinct"] == 2
    result = run("private", "private", "b", max_top_percent=60)
    expect(result, "breach", "66.67%")
    assert "private" not in repr(result)
    expect(run(None), "breach", "only NULLs")
    expect(run(None, max_null_percent=100), "unknown")
    expect(run(), "unknown", "no rows")


def test_names_stay_names(warehouse):
    schema, table, column = "My.Schema", 'a"; DROP TABLE t; -- %s ?', 'It\'s 100% "é".$1'
    sql = ['"' + name.replace('"', '""') + '"' for name in (schema, table, column)]
    warehouse.execute(
        f"CREATE SCHEMA {sql[0]}; CREATE TABLE {sql[0]}.{sql[1]} AS SELECT '{ago(minutes=1)}'::timestamptz {sql[2]}"
    )
    names = {"schema": schema, "table": table}
    expect(warehouse.run(Freshness(**names, column=column, sla_minutes=2)), "ok")
    expect(warehouse.run(Distribution(**names, column=column)), "ok")
    expect(warehouse.run(Volume(**names, column=column)), "unknown", "have 1 rows")
    expect(warehouse.run(Volume(**names), accept=True), "ok")
    expect(warehouse.run(SchemaDrift(**names), accept=True), "ok")
    expect(warehouse.run(SchemaDrift(table="raw.orders")), "unknown", 'no table "raw.orders" or "raw"."orders"')


def test_a_table_may_be_written_with_its_schema(warehouse, capsys):
    warehouse.execute("DROP SCHEMA IF EXISTS raw CASCADE; CREATE SCHEMA raw; CREATE TABLE raw.items AS SELECT 1 AS c")
    warehouse.execute('CREATE TABLE raw."v1.items" AS SELECT * FROM generate_series(1, 2) g(c)')

    def rows(table, schema=None):
        return expect(warehouse.run(Volume(table=table, schema=schema), accept=True), "ok")["rows"]

    database = "postgres" if warehouse.db.startswith("postgres") else '"ware house"'
    assert [rows(name) for name in ("raw.items", '"raw"."items"', f"{database}.raw.items")] == [1, 1, 1]
    assert [rows("raw.v1.items"), rows('raw."v1.items"'), rows("v1.items", "raw")] == [2, 2, 2]
    expect(warehouse.run(Volume(table="other.raw.items")), "unknown", "no table")
    expect(warehouse.run(SchemaDrift(schema="raw", table="items"), accept=True), "ok")
    assert main(["schema-drift", "--db", warehouse.db, "--table", "raw.items"]) == 0
    assert capsys.readouterr().out == "OK schema-drift:raw.items: The columns match the baseline.\n"
    warehouse.execute('CREATE TABLE "raw.items" AS SELECT * FROM generate_series(1, 3) g(c)')
    assert rows("raw.items") == 3


def test_a_slow_query_is_cancelled(warehouse):
    series = "generate_series(1, 100000)"
    warehouse.execute(f"CREATE VIEW t AS SELECT 1 c FROM {series} a(x), {series} b(y) WHERE (x * 1.0 + y) % 7 = 9")
    expect(warehouse.run(Volume(table="t", timeout_seconds=0.2)), "unknown", "may take 0.2 s")


def test_a_check_cannot_write(warehouse):
    warehouse.execute("CREATE SEQUENCE s; CREATE VIEW t AS SELECT nextval('s') AS c")
    expect(warehouse.run(Distribution(table="t", column="c")), "unknown", "read-only")


def test_duckdb_files_stay_as_they_are(duck, start_python, monkeypatch):
    path = Path(duck.db)
    monkeypatch.chdir(path.parent)
    for name in (duck.db, ":memory:"):
        expect(run_check(FRESH, name), "unknown", "no DuckDB file")
    duck.fill("timestamp_ns", "2025-10-26 01:00")
    before = path.read_bytes()
    expect(duck.run(Freshness(table="T", column="C", sla_minutes=90)), "ok")
    assert (os.listdir(), path.read_bytes()) == ([path.name], before)
    Path("x.csv").write_text("c\n1\n")
    expect(duck.run(Distribution(table="x.csv", column="c")), "unknown", "no table")
    Path("empty.duckdb").touch()
    expect(run_check(FRESH, "empty.duckdb"), "unknown", "Cannot open")
    holder = "import duckdb, sys, time; held = duckdb.connect(sys.argv[1]); print(flush=True); time.sleep(60)"
    start_python("-c", holder, path).stdout.readline()
    expect(duck.run(FRESH), "unknown", "is locked")


def test_duckdb_installs_no_extension_and_spills_nothing(duck):
    settings = "current_setting('autoinstall_known_extensions') OR current_setting('temp_directory') <> ''"
    duck.execute(f"CREATE VIEW t AS SELECT CASE WHEN NOT ({settings}) THEN 1 END AS c")
    expect(duck.run(Distribution(table="t", column="c")), "ok")


def test_a_duckdb_connection_keeps_its_transaction(duck):
    duck.fill("timestamptz", ago(minutes=1))
    with duckdb.connect(duck.db) as connection:
        connection.execute("CREATE VIEW bad AS SELECT error('no') AS c; BEGIN; INSERT INTO t VALUES (NULL)")
        expect(run_check(FRESH, connection), "ok")
        expect(run_check(Distribution(table="bad", column="c"), connection), "unknown")
        expect(duck.run(FRESH), "unknown", "Pass that connection")
        assert connection.execute("COMMIT; SELECT count(*) FROM t").fetchall() == [(2,)]
    expect(run_check(FRESH, connection), "unknown", "closed")


@pytest.mark.parametrize("driver", [psycopg, psycopg2])
@pytest.mark.parametrize("mode", ["idle", "autocommit", "in a transaction"])
def test_a_postgresql_connection_is_left_as_it_was(postgres, driver, mode):
    postgres.fill("timestamptz", ago(minutes=1))
    postgres.execute("CREATE SEQUENCE s; CREATE VIEW writes AS SELECT nextval('s') AS c")
    connection = driver.connect(postgres.db)
    try:
        connection.autocommit = mode == "autocommit"
        cursor = connection.cursor()
        if mode == "in a transaction":
            cursor.execute("INSERT INTO t VALUES (NULL)")
        before = connection.info.transaction_status
        expect(run_check(FRESH, connection), "ok")
        expect(run_check(Distribution(table="writes", column="c"), connection), "unknown", "read-only")
        assert connection.info.transaction_status == before
        cursor.execute("INSERT INTO t VALUES (NULL)")
        cursor.execute("SELECT count(*), current_setting('statement_timeout') FROM t")
        assert cursor.fetchone() == (3 if mode == "in a transaction" else 2, "0")
    finally:
        connection.close()
    expect(run_check(FRESH, connection), "unknown", "closed")


def test_postgresql_domains_and_dict_rows(postgres):
    postgres.execute("CREATE DOMAIN moment AS timestamptz")
    postgres.fill("moment", ago(minutes=1))
    expect(postgres.run(SchemaDrift(table="t"), accept=True), "ok")
    with psycopg.connect(postgres.db, row_factory=psycopg.rows.dict_row, options="-c search_path=") as connection:
        expect(run_check(Freshness(schema="public", table="t", column="c", sla_minutes=2), connection), "ok")
        expect(run_check(Distribution(schema="public", table="t", column="c"), connection), "ok")
        expect(run_check(SchemaDrift(schema="public", table="t"), connection), "ok")


def test_passwords_work_and_never_show(postgres, tmp_path, monkeypatch, capsys):
    def run(*database):
        return main(["distribution", *database, "--table=t", "--column=c", "--json"])

    def from_file(password):
        (tmp_path / "url").write_text(postgres.db.replace("postgres@", f"reader:{password}@") + "\n")
        return run("--url-file", str(tmp_path / "url"))

    postgres.resize(1)
    assert from_file(quote(PASSWORD, safe="")) == 0
    assert {from_file(wrong) for wrong in ("s3cr3t", "x@s3cr3t", "s3cr3t/x", "s3cr3t%zz")} == {2}
    for db in ("postgresql://u:s3cr3t@/d", "postgresql:///d?password=s3cr3t", "dbname=d password=s3cr3t"):
        assert run("--db", db) == 2
    assert run("--url-file", "postgresql://u:s3cr3t@/d") == 2
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert run("--db", postgres.db.replace("postgres@", "reader@")) == 0
    output = "".join(capsys.readouterr())
    assert ("s3cr3t" in output, output.count("db holds a password")) == (False, 3)


def test_what_cannot_be_reached_is_unknown(tmp_path, monkeypatch):
    expect(run_check(FRESH, f"postgresql:///d?host={tmp_path}"), "unknown", "Cannot connect")
    expect(run_check(FRESH, object()), "unknown", "get_conn")
    monkeypatch.setitem(sys.modules, "duckdb", None)
    expect(run_check(FRESH, "w.duckdb"), "unknown", "Install the package duckdb")


def test_concurrent_runs_lose_no_count(postgres, state):
    postgres.resize(5)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: postgres.run(Volume(table="t", periods=20)), range(16)))
    assert json.loads(next(state.glob("*.json")).read_text())["counts"] == [5] * 16


@pytest.mark.parametrize("check", [Volume(table="t"), SchemaDrift(table="t")])
def test_unusable_state_is_unknown_and_is_kept(postgres, state, check):
    postgres.resize(5)
    postgres.run(check)
    (file,) = state.glob("*.json")
    for content, words in [("{", "damaged"), ('{"format": 1}', "damaged"), ('{"format": 2}', "format 2")]:
        file.write_text(content)
        expect(postgres.run(check), "unknown", words)
        assert file.read_text() == content
    expect(postgres.run(check, state_dir=file), "unknown", "Cannot keep state")


def test_only_ok_does_not_raise(postgres):
    postgres.fill("timestamptz", ago(days=1))
    results = [postgres.run(check) for check in (Distribution(table="t", column="c"), FRESH, Volume(table="gone"))]
    assert list(map(bool, results)) == [True, False, False]
    results[0].raise_for_status()
    with pytest.raises(CheckFailedError, match=r"^BREACH freshness:t.c: .*\nUNKNOWN volume:gone: ") as raised:
        raise_for_status(*results)
    assert pickle.loads(pickle.dumps(raised.value)).results == tuple(results[1:])


def test_the_commands_exit_with_their_status(duck, capsys):
    duck.fill("timestamp", "2025-10-26 01:00")
    for command, status in [
        ("freshness --column c --sla-minutes 90", 0),
        ("freshness --column c --sla-minutes 9", 1),
        ("freshness --column c --sla-minutes 90 --timezone America/Lima", 2),
        ("volume", 2),
        ("volume --min-periods 1", 0),
        ("schema-drift", 2),
        ("schema-drift --accept", 0),
        ("distribution --column c --max-top-percent 0", 1),
    ]:
        assert main([*command.split(), "--db", duck.db, "--table", "t", "--json"]) == status
        assert json.loads(capsys.readouterr().out)["status"] == ["ok", "breach", "unknown"][status]


def test_a_file_of_checks_alerts_once_at_each_change(postgres, duck, tmp_path, capsys):
    checks = [
        {"kind": "freshness", "table": "t", "column": "c", "sla_minutes": 90, "db": postgres.db},
        {"kind": "schema-drift", "table": "t", "name": "shape"},
    ]
    (tmp_path / "checks.json").write_text(json.dumps({"db": "data/ware house.duckdb", "checks": checks}))
    (tmp_path / "alerts.json").write_text('{"log_file": "alerts.jsonl"}')
    command = ["check", f"--config={tmp_path}/checks.json", f"--alerts={tmp_path}/alerts.json", "--dag=hourly"]
    postgres.fill("timestamptz", ago(days=1))
    duck.resize(1)
    assert [main(command), main(command)] == [1, 1]
    postgres.fill("timestamptz", ago(minutes=1))
    duck.fill("text", "retyped")
    assert main([*command, "--accept=typo"]) == 2
    capsys.readouterr()
    assert main([*command, "--accept=shape", "--json"]) == 0
    output = json.loads(capsys.readouterr().out)
    assert (output["status"], len(output["results"])) == ("ok", 2)
    alerts = map(json.loads, (tmp_path / "alerts.jsonl").read_text().splitlines())
    assert [(alert["severity"], alert["source"], alert["dag"]) for alert in alerts] == [
        ("critical", "freshness:t.c", "hourly"),
        ("warning", "shape", "hourly"),
        ("info", "shape", "hourly"),
        ("info", "freshness:t.c", "hourly"),
    ]
    (tmp_path / "alerts.json").write_text('{"state_dir": "checks.json"}')
    assert main(command) == 2


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ([], "no checks"),
        ([{}, {}], "Give each a name"),
        ([{"kind": "fresh"}], r"checks\[0\].kind must be one of"),
        ([{"kind": "freshness"}], "lacks the key 'column'"),
        ([{"tolerance": 5}], "unknown key 'tolerance'"),
        ([{"tolerance_percent": float("nan")}], "tolerance_percent must be a number"),
        ([{"periods": 2}], "min_periods must be a whole number from 1 to 2"),
        ([{"window_minutes": 60}], "no effect without column"),
        ([{"column": "c", "timezone": "Mars/Base"}], "is unknown"),
        ([{"db": "postgresql://u:p@/d"}], "holds a password"),
        ([{"db": None}], "has no database"),
        ([{"url_file": "url"}], "not both"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, entries, words):
    checks = [{"kind": "volume", "table": "t", "db": "w.duckdb"} | entry for entry in entries]
    (tmp_path / "checks.json").write_text(json.dumps({"checks": checks}))
    with pytest.raises(ConfigError, match=words):
        load_suite(tmp_path / "checks.json")


def test_the_api_imports_with_the_standard_library_alone(start_python):
    process = start_python("-S", "-c", "import lineage_agent.checks, lineage_agent.alerts, lineage_agent.emitter")
    assert (process.communicate(), process.returncode) == (("", ""), 0)
