"""The plan of SQL tasks, under each Airflow that has a lock. The DAGs are tasks/planned.py."""

import re
from pathlib import Path

import psycopg
import pytest
from plans import PASSWORD, graph_of, plan_of, predict
from real_airflow import Airflow

from event_log import run, table
from lineage_agent.planning import wording

DAGS = Path(__file__).with_name("tasks") / "planned.py"
TABLES = """
CREATE SCHEMA {0}; CREATE TABLE {0}.src AS SELECT 1 AS id, 2 AS total;
CREATE TABLE {0}.src_x (id int); CREATE TABLE {0}.dst (LIKE {0}.src);"""
SERVER = "postgres://warehouse:5432"
ALIASES = [{"from": {"namespace": "postgres://db:5432"}, "to": {"namespace": SERVER}}]


def of_airflow(job, *arguments):
    return run(job, *arguments, parent=run(job.partition(".")[0], 9), airflow={"dagRun": {"run_id": "one"}})


def named(name, columns="", **sources):
    return table(f"shop.{name}", columns, SERVER, **sources)


@pytest.fixture(scope="module")
def planning(release, postgresql_socket, tmp_path_factory):
    airflow = Airflow(release, tmp_path_factory.mktemp("home"), postgresql_socket)
    airflow.sql("DROP DATABASE IF EXISTS shop")
    airflow.sql("CREATE DATABASE shop")
    with psycopg.connect(**airflow.login | {"dbname": "shop"}) as connection:
        connection.execute("".join(map(TABLES.format, set(re.findall(r'case\(\s*"(\w+)', DAGS.read_text())))))
    # The name "db" is only a label: libpq goes to the socket.
    shop = {"id": "shop", "type": "postgres", "host": "db", "login": "postgres", "schema": "shop"}
    connections = [
        shop | {"extra": {"host": postgresql_socket}},
        shop | {"id": "away", "password": PASSWORD, "extra": {"host": f"{airflow.home}/{PASSWORD}"}},
    ]
    sides = [predict(airflow, DAGS, connections, ALIASES, SIDE=side) for side in ("live", "staged")]
    owner = {"ownership": {"owners": [{"name": "finance"}]}}
    traced = {"job_facets": owner | {"sql": {"query": "INSERT"}}}
    runs = [
        run("finance.export", 3, [named("outside.dst")], [named("report", "n", n="shop.outside.dst.total")], **traced),
        run("finance.ids", 3, [named("outside.dst")], [named("ids", "n", n="shop.outside.dst.id")], **traced),
        run("script", 5, [named(f"{name}.dst") for name in ("outside", "removed", "renamed")], "out.csv"),
        run("daily", 5, [named("dated.day_20200101")], "day.csv"),
        of_airflow("dated.load", 6, "", [named("dated.day_20200101", "id")]),
        of_airflow("former.load", 900, [named("together.dst")], [named("unwritten.dst", "id total")]),
    ]
    with graph_of(airflow.home, *runs) as graph:
        yield lambda live=0, **settings: plan_of(graph, sides[live], sides[1], aliases=ALIASES, **settings)


@pytest.fixture(scope="module")
def plan(planning):
    return planning()


def breaks(plan, case):
    return {one.cause: one.victims for one in plan.breaks if f".{case}." in f".{one.name}"}


def edges(plan, job):
    return [f"{edge.sign} {edge.text}" for edge in plan.edges if edge.job == job]


def needs(job, verb="needs"):
    return f"{job} (ops) {verb} it, and has not run yet"


def test_a_column_that_stays_but_is_no_longer_written_breaks_those_that_name_it(plan):
    """The task of a DAG that is long gone does not count as its writer."""
    victims = [needs("unwritten.sum"), needs("unwritten.totals", "may need")]
    assert breaks(plan, "unwritten") == {"shop.unwritten.dst.total is no longer written": victims}
    assert edges(plan, "unwritten.load") == ["- shop.unwritten.src.total -> shop.unwritten.dst.total"]


def test_readers_outside_airflow_come_from_the_graph_with_their_owners(plan):
    victims = ["finance.export (finance) read it 3 hours ago", "script may have read it 5 hours ago"]
    assert breaks(plan, "outside") == {"shop.outside.dst.total is no longer written": victims}


@pytest.mark.parametrize("case", ["rewritten", "dated"])
def test_the_same_lineage_is_no_change(plan, case):
    assert (breaks(plan, case), edges(plan, f"{case}.load")) == ({}, [])
    assert f"{case}.load" not in [one.job for one in plan.unanalysed]


def test_a_reader_that_changes_too_is_no_break(plan):
    assert breaks(plan, "together") == {}
    assert "+ shop.together.dst.id -> shop.together.sums.total" in edges(plan, "together.sum")


def test_a_new_shape_reaches_other_dags_through_a_star(plan):
    assert breaks(plan, "chain") == {"shop.chain.copy.total is no longer written": [needs("chain_a.sum")]}


def test_a_later_task_sees_a_new_column(plan):
    assert "+ shop.grown.dst.total -> shop.grown.sums.total" in edges(plan, "grown.sum")


@pytest.mark.parametrize(
    ("case", "cause", "victim"),
    [
        ("unused", "dst.total is no longer written", needs("unused.ids")),
        ("earlier", "dst.total is no longer written", needs("earlier.first", "may need")),
        ("altered", "dst.total is dropped", needs("altered.load")),
        ("dropped", "src is dropped", needs("dropped.load")),
        ("removed", "dst is no longer written", "script read it 5 hours ago"),
    ],
)
def test_each_way_to_lose_something_is_a_break(plan, case, cause, victim):
    assert breaks(plan, case) == {f"shop.{case}.{cause}": [victim]}


def test_a_renamed_task_takes_nothing_away(plan):
    assert breaks(plan, "renamed") == {}
    assert "- writes shop.renamed.dst" in edges(plan, "renamed.load")


@pytest.mark.parametrize("case", ["opaque", "pulled"])
def test_changed_sql_that_cannot_be_traced_is_neither_removed_nor_safe(plan, case):
    ((cause, victims),) = breaks(plan, case).items()
    assert cause.startswith(f"{case}.load has changed, and cannot be analysed")
    assert (victims, edges(plan, f"{case}.load")) == ([f"{case}.sum reads what it wrote"], [])


@pytest.mark.parametrize(
    ("job", "reason"),
    [
        ("others.python", "only a run shows what a PythonOperator does"),
        ("others.mapped", "it is mapped"),
        ("others.piped", "its command has |"),
        ("away.load", "connecting failed"),
        ("pulled.load", "a template needs what only a run has"),
        ("writing.load", "cannot execute DELETE in a read-only transaction"),
    ],
)
def test_what_is_not_analysed_is_listed_with_its_reason(plan, job, reason):
    assert reason in {one.job: one.reason for one in plan.unanalysed}[job]


def test_the_same_code_has_no_edges_and_no_breaks(planning):
    same = planning(live=1)
    assert (same.edges, same.breaks) == ([], [])


def test_a_break_is_accepted_only_by_its_whole_name(planning, plan):
    accepting = planning(accepted=["shop.outside.dst.total", "dst.total"])
    assert set(plan.refused) - set(accepting.refused) == {"shop.outside.dst.total"}
    assert "No break has these names in lineage_plan_accept: dst.total." in wording.lines(accepting)
    assert "### Accepted breaks\n\n```text\nshop.outside.dst.total is no" in wording.markdown(accepting)


def test_in_a_shared_namespace_an_unknown_dag_is_another_airflows(planning):
    assert list(breaks(planning(alone=False), "together").values()) == [["former.load may have read it 37 days ago"]]


def test_only_a_new_violation_of_a_rule_is_a_break(planning):
    tagged = [{"name": f"{case}.src.total", "tags": ["pii"]} for case in ("grown", "rewritten")]
    plan = planning(tags={"datasets": tagged, "tags": [{"name": "pii", "forbidden_in": ["*.sums"]}]})
    assert [name for name in plan.refused if name.startswith("pii:")] == ["pii:shop.grown.sums.total"]


def test_a_job_that_the_change_breaks_is_no_new_path_for_a_tag(planning):
    rule = {"name": "pii", "forbidden_in": ["chain.sums"]}
    plan = planning(tags={"datasets": [{"name": "chain.src.id", "tags": ["pii"]}], "tags": [rule]})
    assert [name for name in plan.refused if name.startswith("pii:")] == []
