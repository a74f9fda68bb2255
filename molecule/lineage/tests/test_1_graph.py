"""Tables, columns and edges, as Marquez shows them."""

import json

import pytest

from stack import settles

AS_NAMED = {"id": "src.id", "a": "src.a", "b": "src.b"}
SWAPPED = {"id": "src.id", "a": "src.b", "b": "src.a"}
ON_PATH = {"path_dst": {column: f"path_src.{column}" for column in AS_NAMED}}
# For each file of dags/sql: its inputs, and its outputs with each column's sources. The results are model-labelled.
SQL = {
    "bare_join_column": ("src look", {"dst": AS_NAMED | {"b": "look.label"}}),
    "bound_parameter": ("src", {"dst": AS_NAMED}),
    "column_list": ("src", {"dst": SWAPPED}),
    "conn_search_path": ("path_src", ON_PATH),
    "cte_star": ("src", {"dst": AS_NAMED}),
    "merge": ("src look", {"dst": AS_NAMED}),
    "moving_cte": ("src", {"dst": AS_NAMED, "src": {}}),
    "password_is_a_word": ("src", {"dst": AS_NAMED}),
    "quoted": ("Sales", {"Report": {"Id": "Sales.Id", "Amount": "Sales.Amount"}}),
    "secret_like_column": ("keys", {"keys2": {c: f"keys.{c}" for c in ("id", "token_count", "password_changed_at")}}),
    "set_search_path": ("path_src", ON_PATH),
    "star_subquery": ("src", {"dst": AS_NAMED}),
    "swap": ("src", {"dst": SWAPPED}),
    "temp_table": ("src", {"dst": AS_NAMED}),
    "through_view": ("swapped", {"dst": {column: f"swapped.{column}" for column in AS_NAMED}}),
    "two_statements": ("src look", {"dst": AS_NAMED, "dst2": {"id": "look.id", "a": "look.label", "b": "look.note"}}),
    "union": ("src look", {"dst": {"id": "src.id look.id", "a": "src.a look.label", "b": "src.b look.note"}}),
    "upper_case": ("src", {"dst": AS_NAMED}),
}


def within(case, names):
    return {f"c_{case}.{name}" for name in names.split()}


def assert_columns(graph, case, table, sources):
    right = {column: within(case, names) for column, names in sources.items()}
    settles(lambda: graph.columns(f"c_{case}.{table}"), right)


def test_every_sql_file_has_its_right_result_here(stack):
    assert {file.stem for file in (stack.folder / "dags/sql").iterdir()} == set(SQL)


@pytest.mark.parametrize("case", SQL)
def test_sql_has_its_tables_and_columns(graph, case):
    inputs, outputs = SQL[case]
    settles(lambda: graph.edges(f"sql.{case}"), (within(case, inputs), within(case, " ".join(outputs))))
    for table, sources in outputs.items():
        assert_columns(graph, case, table, sources)


def test_a_view_that_no_task_made_leads_to_its_table(graph):
    assert_columns(graph, "through_view", "swapped", SWAPPED)


def test_ctes_temporary_tables_and_tables_off_the_search_path_are_no_datasets(graph):
    datasets = graph.get("namespaces", graph.tables, "datasets", limit=1000)["datasets"]
    names = {dataset["name"] for dataset in datasets}
    assert "shop.c_temp_table.dst" in names
    assert {name for name in names if name.endswith((".one", ".gone", ".scratch")) or ".public." in name} == set()


def test_a_column_that_only_joins_is_indirect(graph):
    facet = graph.table("c_bare_join_column.dst")["facets"]["columnLineage"]
    kinds = {(i["name"], i["field"], kind["subtype"]) for i in facet["dataset"] for kind in i["transformations"]}
    assert kinds == {(f"shop.c_bare_join_column.{table}", "id", "JOIN") for table in ("src", "look")}


def test_the_command_on_the_host_gives_the_same_columns(stack):
    file, url = "/opt/airflow/code/current/dags/sql/column_list.sql", "postgresql://shop@127.0.0.1/shop"
    found = json.loads(stack.run("solo", f"PGPASSWORD=MADEUP-shop lineage-agent sql {file} --db {url} --json"))
    assert found["columns"] == {f"c_column_list.dst.{name}": [f"c_column_list.{SWAPPED[name]}"] for name in SWAPPED}


def test_a_long_statement_is_traced(graph):
    settles(lambda: graph.edges("long_sql.load"), ({"c_long_sql.src"}, {"c_long_sql.dst"}))
    assert_columns(graph, "long_sql", "dst", AS_NAMED)


def test_sql_through_a_hook_is_traced(graph):
    settles(lambda: graph.edges("hook.load.query.1"), ({"c_hook.src"}, {"c_hook.dst2"}))
    assert_columns(graph, "hook", "dst2", SWAPPED)


@pytest.mark.parametrize(
    ("task", "source", "target"),
    [
        ("file", "file:/data/in.csv", "file:/data/out.csv"),
        ("s3", "s3://bucket:in.csv", "s3://bucket:out.csv"),
        ("postgres", "c_hook.src", "c_hook.dst"),
        ("plain", "airflow://cases:plain_in", "airflow://cases:plain_out"),
        ("sql_and_outlet", "c_hook.look", "file:/data/export.csv"),
    ],
)
def test_inlets_and_outlets_count(graph, task, source, target):
    settles(lambda: graph.edges(f"assets.{task}"), ({source}, {target}))


def test_a_mapped_task_has_the_edges_of_all_instances_and_each_run_its_own(graph):
    cases = ("m1", "m2", "m3")
    settles(lambda: graph.edges("mapped.load"), ({f"c_{c}.src" for c in cases}, {f"c_{c}.dst" for c in cases}))
    for case in cases:
        assert_columns(graph, case, "dst", AS_NAMED)
    written = [
        [out["datasetVersionId"]["name"] for out in run["outputDatasetVersions"]] for run in graph.runs("mapped.load")
    ]
    assert sorted(written) == [[f"shop.c_{case}.dst"] for case in cases]


def test_changed_sql_leaves_no_old_edge(graph):
    assert_columns(graph, "changed", "dst", {"id": "src.id", "a": "src.b"})


def test_marquez_lists_its_sources(graph):
    assert graph.get("sources")["sources"]


def test_no_event_holds_a_secret(stack, graph):
    tasks = ("in_sql", "in_unparsed_sql", "in_error", "in_kwargs", "in_bash", "connection_in_sql")
    settles(lambda: [task for task in tasks if not any(run["endedAt"] for run in graph.runs(f"secrets.{task}"))], [])
    stored = stack.marquez_sql("solo", "SELECT event FROM lineage_events")
    for events in (stored, stack.run("solo", "cat /srv/lineage/emitted.jsonl")):
        assert "refused ***" in events
        assert "MADEUP" not in events
