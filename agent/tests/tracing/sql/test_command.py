import json
import subprocess

import duckdb
import pytest

from lineage_agent.cli import main

PASSWORD = "made-up-7f3k"
TABLES = """
CREATE SCHEMA raw;
CREATE TABLE raw.orders (id int PRIMARY KEY, "Net" int, state text);
CREATE VIEW raw.paid AS SELECT id, "Net" * 2 AS gross FROM raw.orders WHERE state = 'paid';
CREATE TABLE raw.totals (id int, total int, note text, who text);
"""
SCRIPT = """-- it's a script
INSERT INTO raw.totals
SELECT id, sum(gross), 'x', nobody FROM raw.paid GROUP BY id;
"""
LINEAGE = {
    "inputs": ["raw.paid"],
    "outputs": ["raw.totals"],
    "columns": {"raw.totals.id": ["raw.paid.id"], "raw.totals.total": ["raw.paid.gross"], "raw.totals.note": []},
    "indirect": {"raw.totals": ["raw.paid.id"]},
    "unresolved": [{"name": "raw.totals.who", "reason": "no table is known to have a column nobody"}],
    "views": {"raw.paid.id": ["raw.orders.id"], "raw.paid.gross": ["raw.orders.Net"]},
}
TEXT = """\
Reads: raw.paid

Writes: raw.totals
  id    <- raw.paid.id
  total <- raw.paid.gross (aggregation)
  note  <- constants or parameters
  Indirect: raw.paid.id (group by)

View: raw.paid
  id    <- raw.orders.id
  gross <- raw.orders.Net (transformation)
  Indirect: raw.orders.state (filter)

Unresolved:
  raw.totals.who: no table is known to have a column nobody
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "script.sql").write_text(SCRIPT)
    (tmp_path / "tables.sql").write_text(TABLES)

    def run(*arguments, status=0):
        assert main(["sql", *arguments]) == status
        out, error = capsys.readouterr()
        return error if status else json.loads(out) if "--json" in arguments else out

    return run


@pytest.fixture(scope="module")
def url(postgres, postgresql_socket):
    postgres.execute(f"""{TABLES}
        CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}';
        CREATE TABLE raw.parts (id serial, n int GENERATED ALWAYS AS IDENTITY,
            m int GENERATED ALWAYS AS (id + 1) STORED) PARTITION BY RANGE (id);
        CREATE TABLE raw.part PARTITION OF raw.parts DEFAULT;
        CREATE TABLE raw.child (more text) INHERITS (raw.orders);
        CREATE MATERIALIZED VIEW raw.kept AS SELECT state FROM raw.child;
        CREATE FUNCTION raw.f() RETURNS void LANGUAGE plpgsql AS $$ BEGIN DROP TABLE raw.totals; END $$;
        COMMENT ON TABLE raw.totals IS 'it''s; DROP TABLE raw.totals';
        INSERT INTO raw.orders VALUES (1, 1, 'it''s')""")
    return f"postgresql://reader@/postgres?host={postgresql_socket}&port=5432"


def test_the_default_output_is_for_people(command):
    assert command("script.sql", "--schema", "tables.sql") == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(command, tmp_path, encoding):
    for name, text in (("script.sql", SCRIPT), ("tables.sql", TABLES)):
        (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
    assert command("script.sql", "--dialect", "postgres", "--schema", "tables.sql", "--json") == LINEAGE


def test_postgresql_with_a_login_that_has_no_rights(command, url, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert command("script.sql", "--db", url, "--json") == LINEAGE


def test_a_password_goes_in_a_file_and_is_never_printed(command, url, tmp_path):
    (tmp_path / "url").write_text(url.replace("reader", f"reader:{PASSWORD}"))
    assert command("script.sql", "--url-file", "url", "--json") == LINEAGE
    wrong = url.replace("reader", f"reader:{PASSWORD}x")
    (tmp_path / "url").write_text(wrong)
    errors = [command("script.sql", *source, status=2) for source in (("--url-file", "url"), ("--db", wrong))]
    assert "Cannot connect to PostgreSQL" in errors[0]
    assert "--db holds a password" in errors[1]
    assert PASSWORD not in "".join(errors)


@pytest.mark.parametrize("options", [["--schema-only"], ["--clean", "--if-exists", "--create"]])
def test_a_dump_gives_what_its_database_gives(command, url, postgresql_programs, tmp_path, options):
    owner = url.replace("reader", "postgres")
    subprocess.run([postgresql_programs / "pg_dump", *options, "--file", tmp_path / "dump.sql", owner], check=True)
    more = "INSERT INTO raw.parts (id) SELECT id FROM raw.part; REFRESH MATERIALIZED VIEW raw.kept; SELECT raw.f();"
    (tmp_path / "script.sql").write_text(f"{SCRIPT} {more} CREATE TABLE t AS TABLE raw.child")
    found = command("script.sql", "--schema", "dump.sql", "--json")
    assert found == command("script.sql", "--db", owner, "--json")
    assert found["columns"].keys() >= {"raw.parts.m", "raw.kept.state", "public.t.Net", "public.t.more"}


def test_a_duckdb_file_is_only_read(command, tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute(TABLES)
    before = (tmp_path / "shop.duckdb").read_bytes()
    assert command("script.sql", "--db", "shop.duckdb", "--json") == LINEAGE
    assert (tmp_path / "shop.duckdb").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ("missing.sql --schema tables.sql", b"", "missing.sql"),
        ("script.sql --schema tables.sql --dialect nope", b"", "There is no dialect nope."),
        ("script.sql --schema bad", b"hello", "bad: It defines no table that can be read as postgres."),
        ("bad --schema tables.sql", b"SELECT '\xe9'", "bad is not UTF-8 text: see byte 8."),
        ("bad --schema tables.sql", b" " * 4_000_001, "bad is larger than 4,000,000 bytes."),
        ("script.sql --db missing.duckdb", b"", "There is no DuckDB file"),
        ("script.sql --db mysql://db/shop", b"", "Only PostgreSQL and DuckDB"),
        ("- --schema -", b"", "Only one of FILE and --schema"),
        ("script.sql --schema bad", b"PGDMP", "bad is an archive of pg_dump's."),
    ],
    ids=["no file", "dialect", "no tables", "encoding", "size", "no database", "other database", "stdin", "archive"],
)
def test_bad_input_names_its_cause(command, tmp_path, arguments, content, message):
    (tmp_path / "bad").write_bytes(content)
    assert message in command(*arguments.split(), status=2)


@pytest.mark.parametrize("sql", ["\\connect other\nTABLE raw.orders", "TABLE other.raw.orders"])
def test_the_catalog_says_nothing_of_another_database(command, url, tmp_path, sql):
    (tmp_path / "script.sql").write_text(sql.replace("TABLE", "CREATE TABLE raw.t AS SELECT id FROM"))
    found = command("script.sql", "--db", url.replace("reader", "postgres"), "--json")
    assert found["columns"] == {}
    assert "the catalog has no table" in found["unresolved"][0]["reason"]
