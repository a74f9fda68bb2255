"""A question to the graph. It goes to the host that makes the report."""

from typing import TypedDict

from ..inventory.hosts import Host
from ..model.role import Document, Role
from . import lineage_report

_QUESTIONS = ("impact", "origin", "why")


class Settings(TypedDict):
    host: str
    marquez: Document
    question: str
    name: str
    at: str | None
    format: str


def settings(host: Host) -> Settings | None:
    asked = [question for question in _QUESTIONS if host[f"lineage_{question}"]]
    if len(asked) != 1:
        host.fault("Ask one question: add -e lineage_impact=NAME, -e lineage_origin=NAME or -e lineage_why=NAME.")
        return None
    if not (source := lineage_report.settings(host)):
        return None
    return {
        "host": source["host"],
        "marquez": source["marquez"],
        "question": asked[0],
        "name": host[f"lineage_{asked[0]}"],
        "at": host["lineage_ask_at"],
        "format": host["lineage_ask_format"],
    }


ROLE = Role()
