"""Run by an Airflow's Python. Turns a JSON list of [SQL, current schema] into the provider's lineage of each."""

import json
import sys
from pathlib import Path
from typing import Any

from airflow.providers.openlineage.sqlparser import DatabaseInfo, SQLParser


def lineage(sql: str, schema: str) -> dict[str, Any]:
    """The provider uses a connection only to list the tables' columns: its column lineage is the same without one."""
    parser = SQLParser(dialect="postgres", default_schema=schema)
    try:
        found = parser.generate_openlineage_metadata_from_sql(sql, None, DatabaseInfo("postgres"), use_connection=False)
    except Exception as error:
        return {"columns": {}, "unresolved": [str(error)]}
    columns = {}
    for output in found.outputs:
        table = output.name if "." in output.name else f"{schema}.{output.name}"
        for name, field in getattr((output.facets or {}).get("columnLineage"), "fields", {}).items():
            # A source without a table is drawn nowhere, so it is no false edge.
            columns[f"{table}.{name}"] = [f"{each.name}.{each.field}" for each in field.inputFields if each.name]
    return {"columns": columns, "unresolved": list(found.run_facets)}


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_text(json.dumps([lineage(*case) for case in json.loads(file.read_text())]))
