"""lineage-agent graph-rules, on a database that Marquez filled without the rules."""

import json
from urllib.parse import urlsplit

import pytest

from lineage_agent.cli import main
from lineage_agent.upkeep import indexes
from lineage_agent.upkeep.backup.postgres import Database
from sandbox.images import marquez_images

from .pipeline import instance
from .stack import Stack


@pytest.fixture(scope="module")
def marquez():
    """The rules would repair what the other tests stored."""
    stack = Stack(marquez_images())
    try:
        stack.start()
        yield stack
    finally:
        stack.remove()


@pytest.fixture
def install(marquez, tmp_path, capsys):
    """Runs the command, and returns what it printed."""
    config = {"admin_port": urlsplit(marquez.admin).port, "psql": marquez.psql, "environment": {}}
    (tmp_path / "config.json").write_text(json.dumps(config))

    def run():
        assert main(["graph-rules", "--config", str(tmp_path / "config.json")]) == 0
        return capsys.readouterr().out

    marquez.sql("DROP SCHEMA IF EXISTS lineage_stack CASCADE")
    return run


def test_what_was_stored_before_is_repaired_once(marquez, pipeline, install):
    untyped = [pipeline.table("in", "v", None)], [pipeline.table("out", "v", None, v="in.v")]
    for run in (
        *(pipeline.copy(n / 100, f"s{n}", f"d{n}", job="mapped", **instance("one", n)) for n in range(2)),
        pipeline.copy(0, "src", "dst", "a"),
        pipeline.copy(1, "src", "dst", "b"),
        pipeline.copy(2, "src", "dst", "a", end="FAIL", early=True),
        pipeline.run(3)[:1],
        *(pipeline.run(day, *untyped, job="untyped") for day in range(2)),
        pipeline.run(4, [pipeline.table("out", "v")], job="typed"),
    ):
        marquez.store(*run)

    def shown():
        failing = marquez.get("/sources"), marquez.get("/column-lineage", nodeId=f"datasetField:{namespace}:out:v")
        edges = pipeline.edges("mapped"), pipeline.edges(), pipeline.columns("dst")
        return *edges, len(pipeline.freshness("dst")[-1]), [answer.status_code for answer in failing]

    namespace = pipeline.namespace
    assert shown() == ("s1 > d1", ">", {"src.a > dst.a", "src.b > dst.a"}, 3, [500, 500])
    assert "Repaired 6 " in install()
    assert shown() == ("s0 s1 > d0 d1", "src > dst", {"src.b > dst.a"}, 2, [200, 200])
    assert (pipeline.schema("out"), pipeline.columns("out.v")) == ([("v", "int")], {"in.v > out.v"})
    assert "Repaired 0 " in install()
    pipeline.send(pipeline.run(5, *untyped, job="untyped"))
    assert (pipeline.schema("in"), pipeline.schema("out")) == ([("v", "UNKNOWN")], [("v", "int")])


def test_an_index_whose_build_broke_off_is_built_again(marquez, install):
    ours = "starts_with(indexrelid::regclass::text, 'lineage_stack_')"
    install()
    marquez.sql(f"UPDATE pg_index SET indisvalid = false WHERE {ours}")
    install()
    valid = marquez.sql(f"SELECT indexrelid::regclass::text FROM pg_index WHERE {ours} AND indisvalid")
    assert {name for (name,) in valid} == set(indexes.FOR_EVENTS)


def test_backups_with_and_without_the_rules_restore(marquez, pipeline, install, tmp_path):
    database = Database("marquez", "marquez", ["--username=marquez"], marquez.psql[:-2])
    pipeline.send(pipeline.copy(0, "a", "b", code="v1"), pipeline.run(1)[:1])
    database.dump(tmp_path / "without")
    install()
    database.dump(tmp_path / "with")
    for dump in ("with", "without"):
        pipeline.send(pipeline.copy(2, "c", "d", code="v2"))
        assert pipeline.edges() == "c > d"
        marquez.marquez.kill()
        database.replace(tmp_path / dump)
        marquez.marquez.start()
        assert ("Repaired 0 " in install()) == (dump == "with")
        assert pipeline.edges() == "a > b"


def test_the_rules_hinder_no_migration_and_cost_no_event_after_one(marquez, pipeline, install):
    install()
    ours = "SELECT oid FROM pg_trigger WHERE starts_with(tgname, 'lineage_stack_')"
    assert not marquez.sql(f"SELECT FROM pg_depend WHERE objid IN ({ours}) AND refobjsubid > 0")
    marquez.sql("DROP TABLE lineage_stack.edges, lineage_stack.writes; DROP FUNCTION lineage_stack.writer_of")
    pipeline.send(run := pipeline.copy(0, "a", "b"))
    assert (marquez.run(run[0])["state"], pipeline.edges()) == ("COMPLETED", "a > b")
    assert b"the rule lineage_stack_on_run on runs failed" in marquez.postgres.logs()


def test_the_owner_of_the_database_needs_no_other_right(marquez, pipeline, install, tmp_path):
    marquez.sql("CREATE ROLE owner LOGIN")
    marquez.sql("ALTER DATABASE marquez OWNER TO owner")
    for (name,) in marquez.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        marquez.sql(f"ALTER TABLE {name} OWNER TO owner")
    config = json.loads((tmp_path / "config.json").read_text())
    config["psql"] += ["--username=owner", "--dbname=marquez"]
    (tmp_path / "config.json").write_text(json.dumps(config))
    marquez.store(*pipeline.copy(0, "a", "b"), *pipeline.run(1)[:1])
    install()
    assert pipeline.edges() == "a > b"
