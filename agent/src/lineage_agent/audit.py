"""The audit of verify.yml."""

from lineage_agent.base.answer import serve
from lineage_agent.base.events import Json
from lineage_agent.graph.catalog import of_connection
from lineage_agent.monitoring.audit import report
from lineage_agent.monitoring.audit.auditor import Auditor, Settings
from lineage_agent.monitoring.audit.history import Ended
from lineage_agent.monitoring.monitor.lineage import graph_for


def answer(settings: Json, marquez: Json, history: list[Json] | None) -> Json:
    """The play brings the `history` of an Airflow that was already there, since only it knows how to start that."""
    read = None if history is None else lambda _since: [Ended(**item) for item in history]
    with graph_for(of_connection(marquez)) as graph:
        found = Auditor(Settings(**settings), graph, read).audit()
    return {"audit": found, "report": report.lines(found)}


if __name__ == "__main__":
    serve(answer)
