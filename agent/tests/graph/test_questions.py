"""`lineage-agent impact` and `origin`."""

from datetime import timedelta

import pytest

from event_log import NOW, run, table
from lineage_agent.graph.database import Database
from lineage_agent.graph.model import Key

SQL = {"sql": {"query": "INSERT"}}


def sql(job, reads, *writes, hours=3, owner=None, **more):
    owners = {"ownership": {"owners": [{"name": owner}]}} if owner else {}
    return run(job, hours, reads, list(writes), job_facets=SQL | owners, **more)


@pytest.fixture
def shop(marquez):
    orders = [table("shop.raw.orders", "id amount status note")]
    cleaned = table(
        "shop.stage.orders",
        "id total",
        id="shop.raw.orders.id",
        total="shop.raw.orders.amount",
        indirect="shop.raw.orders.status",
    )
    marquez.store(
        run("load", 4, "", orders),
        sql("clean", orders, cleaned, owner="ops"),
        sql("sum", "shop.stage.orders", table("shop.mart.revenue", "sum", sum="shop.stage.orders.total")),
        sql("ids", "shop.stage.orders", table("shop.mart.ids", "id", id="shop.stage.orders.id")),
        run("export", 2, "shop.mart.revenue", "export.csv"),
    )


def names(answer):
    return [
        " ".join(sorted(item["name"] + "?" * item["uncertain"] for item in answer[part]))
        for part in ("columns", "datasets", "jobs")
    ]


@pytest.mark.parametrize(
    ("name", "columns", "datasets", "jobs"),
    [
        (
            "amount",
            "shop.mart.revenue.sum shop.stage.orders.total",
            "export.csv? shop.mart.revenue shop.stage.orders",
            "clean export? sum",
        ),
        ("raw.orders.id", "shop.mart.ids.id shop.stage.orders.id", "shop.mart.ids shop.stage.orders", "clean ids"),
        ("status", "", "export.csv shop.mart.ids shop.mart.revenue shop.stage.orders", "clean export ids sum"),
        ("note", "", "", ""),
        (
            "stage.orders",
            "shop.mart.ids.id shop.mart.revenue.sum",
            "export.csv shop.mart.ids shop.mart.revenue",
            "export ids sum",
        ),
    ],
)
def test_impact(shop, ask, name, columns, datasets, jobs):
    assert names(ask("impact", name, "--json")) == [columns, datasets, jobs]


def test_origin(shop, ask):
    assert names(ask("origin", "revenue.sum", "--json")) == [
        "shop.raw.orders.amount shop.raw.orders.status shop.stage.orders.total",
        "shop.raw.orders shop.stage.orders",
        "clean load? sum",
    ]
    assert names(ask("origin", "export.csv", "--json"))[1:] == [
        "shop.mart.revenue shop.raw.orders shop.stage.orders",
        "clean export load sum",
    ]


def test_a_job_has_its_path_owners_and_last_run_and_the_writers_are_named(shop, ask):
    found = ask("impact", "amount", "--json")
    clean, total, _ = found["jobs"]
    assert (clean["owners"], clean["last_run"]) == (
        ["ops"],
        {"state": "completed", "at": (NOW - timedelta(hours=3)).isoformat()},
    )
    assert total["path"] == [
        "shop.raw.orders.amount",
        "clean",
        "shop.stage.orders.total",
        "sum",
        "shop.mart.revenue.sum",
    ]
    assert [(job["namespace"], job["name"]) for job in found["writers"]] == [("ns", "load")]


def test_the_tree_and_the_diagram(shop, ask):
    assert ask("impact", "amount").splitlines() == [
        "shop.raw.orders.amount (db)",
        "└─ job clean (ops; ran 3 hours ago)",
        "   └─ shop.stage.orders.total",
        "      └─ job sum (ran 3 hours ago)",
        "         └─ shop.mart.revenue.sum",
        "            └─ job export (ran 2 hours ago)",
        "               └─ export.csv [uncertain: columns unknown]",
        "Written by job load (ran 4 hours ago)",
        "Downstream: 3 datasets, 2 columns, 3 jobs, of which 1 uncertain.",
    ]
    assert ask("origin", "raw.orders", "--mermaid").splitlines() == [
        "flowchart LR",
        '  n0["shop.raw.orders"]',
        '  n1(["load"])',
        "  n1 --> n0",
    ]


def test_names_stay_text(marquez, ask):
    marquez.store(run('a"]\x1b[2J\n<b>', 1, "t"))
    assert 'a"]?[2J?<b>' in ask("impact", "t")
    assert '(["a#34;#93;#27;#91;2J#10;#60;b#62;"])' in ask("impact", "t", "--mermaid")


@pytest.mark.parametrize(
    ("name", "message", "candidates"),
    [
        ("orders", "ending of 2 names", ["db/shop.raw.orders", "db/shop.stage.orders"]),
        ("orders.id", "ending of 2 names", ["db/shop.raw.orders.id", "db/shop.stage.orders.id"]),
        ("revenu", "similar", ["db/shop.mart.revenue"]),
        ("venue", "similar", ["db/shop.mart.revenue"]),
        ("stage.orders.totl", "similar", ["db/shop.stage.orders.total", "db/shop.stage.orders.id"]),
        ("", "once a run has named it", []),
    ],
)
def test_an_unclear_name_gets_the_candidates(shop, ask, name, message, candidates):
    first, *listed = ask("impact", name, status=2).splitlines()
    assert (message in first, [line.strip() for line in listed]) == (True, candidates)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("DB.Sales", "db.Sales"),
        ('"Sales"."Net Total"', "db.Sales.Net Total"),
        (" sales.address.city ", "db.Sales.address.city"),
        ("s3://bucket/in/day.csv", "in/day.csv"),
        ("day.csv", "in/day.csv"),
        ("one/t", "t"),
        ("T", "T"),
    ],
)
def test_a_name_as_people_type_it(marquez, ask, given, name):
    sales = table("db.Sales", facets={"schema": {"fields": [{"name": "Net Total"}, {"name": "address.city"}]}})
    others = [
        table("in/day.csv", namespace="s3://bucket"),
        table("t", namespace="one"),
        table("t", namespace="two"),
        table("T"),
    ]
    marquez.store(run("job", 1, [sales, *others]))
    assert ask("impact", given, "--json")["subject"]["name"] == name


def test_a_cycle_ends_and_a_long_chain_is_followed(marquez, ask, monkeypatch):
    monkeypatch.setattr("lineage_agent.graph.mirror.PAGE", 2000)
    marquez.store(*(sql(f"j{n}", f"t{n}", table(f"t{(n + 1) % 600}", "a", a=f"t{n}.a")) for n in range(600)))
    for question in ("impact", "origin"):
        assert ask(question, "t0.a").endswith("stream: 599 datasets, 599 columns, 600 jobs.\n")


def test_a_query_names_its_task_and_has_its_owners(marquez, ask):
    dag = run("etl", 1)
    task = run("etl.load", 1, parent=dag, job_facets={"lineageStack_ownership": {"owners": [{"name": "ops"}]}})
    marquez.store(dag, task, sql("etl.load.query.1", [table("t", "a")], parent=task))
    found = ask("impact", "t.a", "--json")["jobs"]
    assert [(job["name"], job["owners"], job["uncertain"]) for job in found] == [
        ("etl.load.query.1", ["ops"], True),
        ("etl.load", ["ops"], True),
    ]


def test_a_failed_run_does_not_make_known_columns_unknown_and_an_unresolved_one_does(marquez, ask):
    source, copy = [table("s", "a b")], table("t", "a c", a="s.a")
    marquez.store(sql("job", source, copy), sql("job", source, hours=2, end="FAIL"))
    assert names(ask("impact", "s.b", "--json")) == ["", "", ""]
    marquez.store(
        sql("job", source, copy, hours=1, lineageStack_unresolved={"items": [{"name": "t.c", "reason": "x"}]})
    )
    assert names(ask("impact", "s.b", "--json")) == ["", "t?", "job?"]


def test_a_symlink_joins_two_names(marquez, ask):
    links = {"symlinks": {"identifiers": [{"namespace": "hive", "name": "sales.t"}]}}
    marquez.store(sql("spark", "s", table("/warehouse/t", "a", a="s.a", facets=links)))
    marquez.store(run("trino", 1, [table("sales.t", namespace="hive")], "u"))
    assert names(ask("impact", "s", "--json"))[2] == names(ask("origin", "u", "--json"))[2] == "spark trino"
    assert names(ask("impact", "t", "--json"))[2] == "trino"


def test_the_graph_as_it_was(marquez, ask):
    marquez.store(sql("job", [table("s", "old")], table("t", "a", a="s.old"), hours=72, code="1"))
    marquez.store(sql("job", [table("s", "new")], table("u", "a", a="s.new"), code="2"))
    then = (NOW - timedelta(hours=48)).isoformat()
    assert names(ask("impact", "s.old", "--json", "--at", then)) == ["t.a", "t", "job"]
    assert names(ask("impact", "s", "--json")) == ["u.a", "u", "job"]
    assert "No dataset" in ask("impact", "u", "--at", then[:10], status=2)


def test_a_deleted_job_is_left_out(shop, marquez, ask):
    marquez.deleted = {Key("ns", "ids")}
    assert names(ask("impact", "stage.orders.id", "--json")) == ["", "", ""]


def test_it_answers_while_marquez_is_away_if_it_has_the_whole_graph(shop, marquez, ask):
    marquez.broken = {"events": 503}
    assert "HTTP 503" in ask("impact", "amount", status=2)
    marquez.broken = {}
    before = ask("impact", "amount")
    marquez.broken = {"events": 503}
    assert ask("impact", "amount") == before


def test_a_name_is_found_without_reading_the_other_tables_that_have_such_a_column(marquez, ask, monkeypatch):
    marquez.store(run("job", 1, [table(f"t{n}", "id") for n in range(50)]), run("other", 1, [table("s", "id")]))
    ask("impact", "s.id")
    read, docs = [], Database.docs
    monkeypatch.setattr(Database, "docs", lambda *given: read.extend(found := docs(*given)) or found)
    assert names(ask("impact", "s.id", "--json"))[2] == "other?"
    assert len(read) < 10
