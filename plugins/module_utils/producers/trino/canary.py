"""Runs a tiny query through Trino's client protocol."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ...host.text import excerpt
from ...verify.clock import Deadline
from ...verify.errors import BrokenHop, Hop
from ...verify.service import Service, dig
from ..additions import Additions
from ..canary import Canary, UnprovenError
from . import catalogs, server
from .listener import started_with
from .server import Trino

TABLE = "lineage_canary"
_SELECT = "SELECT node_id FROM system.runtime.nodes"
_SCRATCH_CATALOGS = (
    "SELECT catalog_name FROM system.metadata.catalogs WHERE connector_name IN ('memory', 'blackhole') ORDER BY 1"
)
_BUSY = (429, 502, 503, 504)
_TOO_EARLY = ("NO_NODES_AVAILABLE", "SERVER_STARTING_UP")
_NODES_SECONDS = 60
_REFUSED = "Check trino_lineage.canary_schema, and the rights of trino_lineage.client.user."
_ADVICE = "Run site.yml, restart Trino, and search its log for 'Failed to publish'."
_NO_DATASETS = " Datasets are UNPROVEN: name a schema to write to as trino_lineage.canary_schema."


@dataclass
class Query:
    id: str = ""
    rows: list[list[Any]] = field(default_factory=list)


class Session:
    def __init__(self, url: str, login: Mapping[str, Any], deadline: Deadline) -> None:
        settings = {"url": url, "ca_cert": login["ca_cert"], "token": login["token"]}
        settings |= {"username": login["user"], "password": login["password"]} if login["password"] else {}
        self.client = Service("trino_lineage.client", settings, Hop.TASK, deadline)
        self._headers = {"X-Trino-User": login["user"], "X-Trino-Source": "lineage-stack", "Content-Type": "text/plain"}
        self._deadline = deadline

    def execute(self, sql: str) -> Query:
        """Trino may say that it has started before it has found its nodes."""
        return self._deadline.ride_out(_NODES_SECONDS, lambda: self._attempt(sql))

    def _attempt(self, sql: str) -> Query:
        """A query runs only while its client follows nextUri."""
        page, query = self._ask("POST", "/v1/statement", sql.encode()), Query()
        while True:
            query.id = page["id"]
            query.rows += page.get("data") or []
            if "error" in page:
                early = dig(page, "error", "errorName") in _TOO_EARLY
                message = f"Trino refused {sql}: {excerpt(str(dig(page, 'error', 'message')))}. "
                raise BrokenHop(Hop.TASK, message + ("Start its workers." if early else _REFUSED), transient=early)
            if "nextUri" not in page:
                return query
            # Only the path is followed: the login must not go to another host that Trino, or a proxy, names.
            path = "".join(urlsplit(page["nextUri"]).path.partition("/v1/")[1:])
            if self._deadline.passed:
                self.client.request("DELETE", path, headers=self._headers)
                raise BrokenHop(Hop.BUSY, f"The query {query.id} did not end in time. Raise lineage_verify_timeout.")
            page = self._ask("GET", path)

    def _ask(self, method: str, path: str, body: bytes | None = None) -> dict[str, Any]:
        for _ in self._deadline.polls():
            answer = self.client.request(method, path, body=body, headers=self._headers)
            if answer.status not in _BUSY:
                break
        if answer.status != 200 or "id" not in answer.data:
            raise BrokenHop(
                Hop.TASK,
                f"Trino at {self.client.url} answered {answer}. Give its address and a login in trino_lineage.client.",
            )
        return answer.data


def run(
    deadline: Deadline,
    place: Mapping[str, Any],
    client: Mapping[str, Any],
    query_types: list[str],
    schema: list[str] | None,
) -> Canary:
    trino = Trino.find(place)
    process = server.running(trino.etc)
    if started_with(Additions("trino_lineage"), process):
        raise UnprovenError("Trino has not been restarted since its lineage settings changed.")
    if changed := catalogs.outdated():
        raise UnprovenError(
            f"{changed[0]} has changed, so its tables may have the wrong names. Restart Trino, then run site.yml."
        )
    session = Session(trino.url(client), client, deadline)
    if process:
        deadline.until(lambda: server.has_started(session.client))
    return cause_event(session, query_types, schema)


def cause_event(session: Session, query_types: list[str], schema: list[str] | None) -> Canary:
    """Chooses the query that proves most among the types that the listener reports."""
    if "INSERT" in query_types and (schema := schema or _scratch_schema(session)):
        table = ".".join('"' + part.replace('"', '""') + '"' for part in (*schema, TABLE))
        session.execute(f"DROP TABLE IF EXISTS {table}")
        query = session.execute(f"CREATE TABLE {table} AS {_SELECT}")
        session.execute(f"DROP TABLE IF EXISTS {table}")
        return Canary(f"The Trino query {query.id}", query.id, _ADVICE, "nodes", TABLE, {"node_id": "node_id"})
    if "SELECT" in query_types:
        query = session.execute(_SELECT)
        return Canary(f"The Trino query {query.id}", query.id, _ADVICE, "nodes")
    if "DATA_DEFINITION" in query_types:
        query = session.execute("RESET SESSION query_max_run_time")
        return Canary(f"The Trino query {query.id}", query.id, _ADVICE, note=_NO_DATASETS)
    raise UnprovenError("No harmless query has one of trino_lineage.query_types. Add INSERT and a canary_schema.")


def _scratch_schema(session: Session) -> list[str] | None:
    """These connectors keep nothing on disk."""
    rows = session.execute(_SCRATCH_CATALOGS).rows
    return [rows[0][0], "default"] if rows else None
