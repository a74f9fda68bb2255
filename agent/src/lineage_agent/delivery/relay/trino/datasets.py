"""Takes from a query's datasets what Trino says of them and is not so."""

from lineage_agent.base.events import Json, mapping, objects, text
from lineage_agent.delivery.relay.trino import columns
from lineage_agent.delivery.relay.trino.statement import Statement


def correct(data: Json, statement: Statement) -> None:
    if statement.verb == "explain" and statement.words[1:2] != ["analyze"]:
        data["outputs"] = []
    if statement.is_conditional:
        # An output without columns is a table that was there already.
        data["outputs"] = [output for output in objects(data, "outputs") if _fields(output)]
    for output in objects(data, "outputs"):
        _lower_columns(output)
        if statement.words[-3:] == ["with", "no", "data"]:
            mapping(output, "facets").pop("columnLineage", None)
            data["inputs"] = []
        elif data.get("eventType") == "COMPLETE":
            columns.keep_true_edges(data, output, statement)
        _drop_plan_columns(output, objects(data, "inputs"))
    if inputs := objects(data, "inputs"):
        # Trino lists a table each time that the query names it.
        data["inputs"] = list({text(dataset, "name"): dataset for dataset in inputs}.values())


def drop_partial_schemas(data: Json, statement: Statement) -> None:
    """Trino lists the columns that a query touched, and a backend would take them for all that the table has."""
    for dataset in objects(data, "inputs"):
        mapping(dataset, "facets").pop("schema", None)
    for dataset in objects(data, "outputs"):
        # Of a table under its database's name, Trino hides the columns whose types it lacks, and renames the types.
        is_trinos = (text(dataset, "namespace") or "").startswith("trino://")
        fills_all = statement.verb == "insert" and not statement.lists_columns and is_trinos
        if not (_fields(dataset) and (fills_all or statement.verb.startswith("create_"))):
            mapping(dataset, "facets").pop("schema", None)


def _fields(dataset: Json) -> list[Json]:
    return objects(dataset, "facets", "schema", "fields")


def _lower_columns(output: Json) -> None:
    """A new table's columns come as the query spelt them. Trino stores them, and names them later, in lower case."""
    for field in _fields(output):
        field["name"] = (text(field, "name") or "").lower()
    lineage = mapping(output, "facets", "columnLineage")
    if fields := mapping(lineage, "fields"):
        lineage["fields"] = {name.lower(): column for name, column in fields.items()}


def _drop_plan_columns(output: Json, inputs: list[Json]) -> None:
    """The facet's `dataset` comes from the plan, with tables such as _generated_query and columns such as $row_id."""
    lineage = mapping(output, "facets", "columnLineage")
    tables = {text(dataset, "name") for dataset in (output, *inputs)}
    if sources := objects(lineage, "dataset"):
        real = {
            (text(source, "name"), field): source
            for source in sources
            if text(source, "name") in tables and not (field := text(source, "field") or "$").startswith("$")
        }
        lineage["dataset"] = list(real.values())
