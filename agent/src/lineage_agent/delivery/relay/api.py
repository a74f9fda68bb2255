"""The relay's HTTP routes."""

from collections.abc import Callable
from urllib.parse import parse_qsl
from wsgiref.types import WSGIEnvironment

from lineage_agent.base.web import LINEAGE_PATH
from lineage_agent.delivery.relay import metrics
from lineage_agent.delivery.relay.receipts import Receipt, Receipts
from lineage_agent.delivery.relay.rewrite import Rewriter
from lineage_agent.delivery.relay.routes import Answer, RefusedError, Routes, as_json, take_event
from lineage_agent.delivery.relay.state import State
from lineage_agent.delivery.spool.layout import Spool


def routes(state: State, receipts: Receipts, rewriter: Rewriter, wake: Callable[[], None]) -> Routes:
    def take_and_wake(environ: WSGIEnvironment) -> Answer:
        answer = take_event(state.spool, environ)
        wake()
        return answer

    def find_receipts(environ: WSGIEnvironment) -> Answer:
        wanted = _filter(dict(parse_qsl(environ.get("QUERY_STRING", ""))))
        with Spool(state.spool) as spool:
            receipts.look_ahead(spool, rewriter)
        return as_json(200, {"events": receipts.find(wanted)})

    return Routes(
        {
            LINEAGE_PATH: ("POST", take_and_wake),
            "/status": ("GET", lambda _: as_json(200, state.status())),
            "/metrics": ("GET", lambda _: metrics.of_status(state.status())),
            "/receipts": ("GET", find_receipts),
        }
    )


def _filter(query: dict[str, str]) -> Callable[[Receipt], bool]:
    if "mentions" in query:
        return lambda receipt: query["mentions"].encode() in receipt.body
    if "run_id" in query:
        return lambda receipt: receipt.run_id == query["run_id"]
    if {"dag_id", "dag_run_id"} <= query.keys():
        return lambda receipt: receipt.dag_run == (query["dag_id"], query["dag_run_id"])
    raise RefusedError(400, "give run_id, mentions, or dag_id and dag_run_id")
