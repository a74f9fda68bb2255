"""A plain script that joins the examples' graph: it writes the size of each segment to a CSV file.

usage: export_segments.py postgresql://shop@127.0.0.1:5432/shop FILE    (the password comes from PGPASSWORD)
"""

import csv
import sys
from pathlib import Path

import psycopg

from lineage_agent.emitter import Dataset, Run
from lineage_agent.tables import table

QUERY = "SELECT segment, count(customer_id), sum(total_spent) FROM analytics.customer_segments GROUP BY 1 ORDER BY 1"


def export(url: str, path: Path) -> None:
    with Run("example_export_segments") as run, psycopg.connect(url) as connection:
        segments = table(connection, "analytics.customer_segments")
        schema = {"segment": "text", "customers": "integer", "revenue": "numeric"}
        edges = {
            "segment": [segments.column("segment")],
            "customers": [segments.column("customer_id")],
            "revenue": [segments.column("total_spent")],
        }
        run.outputs.append(Dataset("file", str(path), schema=schema, lineage=edges))

        rows = connection.execute(QUERY).fetchall()
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(schema), *rows])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    export(sys.argv[1], Path(sys.argv[2]).resolve())
