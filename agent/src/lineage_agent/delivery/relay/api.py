"""The relay's HTTP routes."""

from collections.abc import Callable
from urllib.parse import parse_qsl
from wsgiref.types import WSGIEnvironment

from lineage_agent.base.web import LINEAGE_PATH
from lineage_agent.delivery.relay import metrics
from lineage_agent.delivery.relay.receipts import Receipts
from lineage_agent.delivery.relay.rewrite import Rewriter
from lineage_agent.delivery.relay.routes import Answer, RefusedError, Routes, as_json, take_event
from lineage_agent.delivery.relay.state import State
from lineage_agent.delivery.spool.layout import Spool


class Api(Routes):
    def __init__(self, state: State, receipts: Receipts, rewriter: Rewriter, wake: Callable[[], None]) -> None:
        self._state = state
        self._receipts = receipts
        self._rewriter = rewriter
        self._wake = wake
        super().__init__(
            {
                LINEAGE_PATH: ("POST", self._take_event),
                "/status": ("GET", lambda _: as_json(200, state.status())),
                "/metrics": ("GET", lambda _: Answer(200, metrics.render(state.status()), metrics.CONTENT_TYPE)),
                "/receipts": ("GET", self._find_receipts),
            }
        )

    def _take_event(self, environ: WSGIEnvironment) -> Answer:
        answer = take_event(self._state.spool, environ)
        self._wake()
        return answer

    def _find_receipts(self, environ: WSGIEnvironment) -> Answer:
        query = dict(parse_qsl(environ.get("QUERY_STRING", "")))
        if query.keys().isdisjoint(("run_id", "mentions")) and not {"dag_id", "dag_run_id"} <= query.keys():
            raise RefusedError(400, "give run_id, mentions, or dag_id and dag_run_id")
        with Spool(self._state.spool) as spool:
            self._receipts.look_ahead(spool, self._rewriter)
        if "mentions" in query:
            return as_json(200, {"events": self._receipts.mentioning(query["mentions"])})
        if "run_id" in query:
            return as_json(200, {"events": self._receipts.of_run(query["run_id"])})
        return as_json(200, {"events": self._receipts.of_dag_run(query["dag_id"], query["dag_run_id"])})
