"""Imports the DAGs, and answers with their `Prediction`."""

from datetime import UTC, datetime
from typing import Any

from lineage_agent.airflow_admin import import_test
from lineage_agent.airflow_admin.garbage import collect_seldom
from lineage_agent.base.answer import serve


def main(
    variables: dict[str, str],
    connections: list[dict[str, Any]],
    aliases: list[Any],
    moved: dict[str, str],
    moment: float,
    **_: Any,
) -> dict[str, Any]:
    """`moved` has the place of each live folder in this code. Templates are rendered for a run at `moment`."""
    secrets = import_test.offer(variables, {connection["id"]: connection for connection in connections})
    # Only now may Airflow be imported.
    from lineage_agent.airflow_plan.dags import predict

    return {"prediction": predict(aliases, moved, datetime.fromtimestamp(moment, UTC), secrets)}


if __name__ == "__main__":
    collect_seldom()
    serve(main)
