"""Asks the graph for the commands impact, origin and why, and for the module lineage_question."""

import os
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Literal

from lineage_agent.base.answer import serve
from lineage_agent.base.events import Json
from lineage_agent.errors import AgentError
from lineage_agent.graph.catalog import of_connection
from lineage_agent.graph.model import DAY, END_OF_TIME, micros, now
from lineage_agent.graph.questions import drawing
from lineage_agent.graph.questions.answers import Question, ask
from lineage_agent.graph.questions.causes import FailedCheck
from lineage_agent.graph.questions.names import resolve
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.questions.why import why
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.tags.declarations import Declarations, load
from lineage_agent.monitor import history
from lineage_agent.monitoring.checks.result import Status
from lineage_agent.monitoring.monitor.lineage import graph_for

_CHECK_DAYS = 2


@dataclass(frozen=True)
class Response:
    answer: Json
    tree: list[str]
    mermaid: list[str]
    warnings: list[str]


def respond(graph: Graph, question: Question | Literal["why"], name: str, at: str | None) -> Response:
    until = _moment(at) if at else END_OF_TIME
    warnings = graph.update_if_possible()
    with graph.db.reading():
        view = View(graph.db, until)
        subject = resolve(view, name)
        if question != "why":
            found = ask(view, question, subject, _declared(warnings))
            return Response(found.as_json(), drawing.tree(found), drawing.mermaid(found), warnings)
        kept = history.read(days=_CHECK_DAYS + max(now() - until, 0) / DAY)
        causes = why(view, subject, _failed_checks(kept.records, until))
        return Response(causes.as_json(), causes.tree(), causes.mermaid(), warnings + kept.warnings)


def answer(question: Question, name: str, at: str | None, marquez: Json | None) -> Json:
    os.environ.update((marquez or {}).get("proxy") or {})
    with graph_for(of_connection(marquez) if marquez else None) as graph:
        return vars(respond(graph, question, name, at))


def _declared(warnings: list[str]) -> Declarations:
    try:
        return load()
    except AgentError as error:  # only root reads them, and anyone may ask with --url
        warnings.append(f"The answer has no tags and no owners of datasets. {error}")
        return Declarations()


def _failed_checks(records: list[history.Record], until: int) -> list[FailedCheck]:
    latest = {record.name: record for record in records if record.subject and micros(record.checked_at) <= until}
    failed = (record for record in latest.values() if record.status is Status.BREACH)
    return [FailedCheck(one.name, one.subject or "", one.message, micros(one.checked_at)) for one in failed]


def _moment(text: str) -> int:
    try:
        is_date = len(text) <= len("2026-03-01")
        moment = datetime.combine(date.fromisoformat(text), time.max) if is_date else datetime.fromisoformat(text)
    except ValueError:
        raise AgentError(f"{text!r} is no time. Write it like 2026-03-01T06:00, or with a zone.") from None
    return min(micros(moment if moment.tzinfo else moment.replace(tzinfo=UTC)), END_OF_TIME)


if __name__ == "__main__":
    serve(answer)
