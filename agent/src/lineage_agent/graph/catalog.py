"""Reads Marquez's API, by routes whose cost does not grow with its history."""

import json
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from lineage_agent.base.events import Json
from lineage_agent.base.web import Client, Endpoint, NoAnswerError
from lineage_agent.errors import AgentError
from lineage_agent.graph.model import Key, micros, moment_of, parse_time

_PAUSES = (0, 1, 3)
_MOST_NAMES = 1_000_000
_EVENTS = ("events", "lineage")


class CatalogError(AgentError):
    """Marquez gave no usable answer. `status` is None if it gave none at all."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Catalog:
    """Takes a connection as the relay does: a basic login goes in the URL, and a token in a file."""

    def __init__(
        self, url: str, *, token_file: Path | None = None, ca_cert: Path | None = None, timeout: float = 60
    ) -> None:
        self._endpoint = Endpoint.parse(url, "Marquez's URL")
        self._client = Client(self._endpoint, timeout, token_file, ca_cert)

    @property
    def address(self) -> str:
        """Without the login."""
        return self._endpoint.authority + self._endpoint.path

    def count(self, start: int, end: int) -> int:
        """The events from `start` up to `end`, by their own times. It includes those of a job or a dataset alone."""
        count: int = self._field("totalCount", int, _EVENTS, limit=0, **_window(start, end))
        return count

    def events(self, start: int, end: int, expected: int = 100) -> list[Json]:
        """The run events, in one page: those of one instant have no order, so an offset could skip some."""
        limit = 2 * expected + 10
        while len(page := self._field("events", list, _EVENTS, limit=limit, **_window(start, end))) >= limit:
            limit *= 2
        return [event for event in page if isinstance(event, dict)]

    def names(self, kind: str, **within: str) -> dict[Key, int]:
        """Each "job" or "dataset" that is not deleted, and when it was updated. One bad name gives a lasting 500."""
        found = self._field("results", list, ("search",), False, q="%", filter=kind, limit=_MOST_NAMES, **within)
        return {Key.of(item): micros(parse_time(item["updatedAt"])) for item in found}

    def edges(self, job: Key) -> tuple[list[Key], list[Key]]:
        """The inputs and outputs that Marquez draws. Some names give a lasting 500."""
        nodes = self._field("graph", list, ("lineage",), False, nodeId="job:" + ":".join(job), depth=0)
        own = [node["data"] for node in nodes if node["type"] == "JOB" and Key.of(node["data"]) == job]
        inputs, outputs = (
            sorted(Key.of(item) for data in own for item in data[side]) for side in ("inputs", "outputs")
        )
        return inputs, outputs

    def metrics(self) -> str:
        """Marquez's own, for Prometheus. A proxy may keep them back, and then there are none."""
        path = self._endpoint.path.removesuffix("/api/v1/lineage") + "/metrics"
        status, body = self._client.request("GET", "?".join(filter(None, (path, self._endpoint.query))))
        return body.decode(errors="replace") if status == 200 else ""

    def get(self, *route: str, retry: bool = True, **query: str | int) -> Json:
        """One answer from below /api/v1. A 500 is retried: Marquez gives it briefly after its database restarts."""
        path = self._endpoint.path.removesuffix("lineage") + "/".join(quote(part, safe="") for part in route)
        target = path + "?" + "&".join(filter(None, (self._endpoint.query, urlencode(query))))
        for pause in _PAUSES if retry else (0,):
            time.sleep(pause)
            try:
                status, body = self._client.request("GET", target)
            except NoAnswerError as error:
                raise CatalogError(str(error)) from None
            if status < 500:
                break
        if status != 200:
            advice = " Check the connection's token or login." if status in (401, 403) else ""
            raise CatalogError(f"{self._endpoint.authority} answered HTTP {status} to GET {path}.{advice}", status)
        try:
            answer = json.loads(body)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise self._not_marquez(route)
        return answer

    def _field(self, field: str, kind: type, route: tuple[str, ...], retry: bool = True, /, **query: Any) -> Any:
        value = self.get(*route, retry=retry, **query).get(field)
        if not isinstance(value, kind):
            raise self._not_marquez(route)
        return value

    def _not_marquez(self, route: tuple[str, ...]) -> CatalogError:
        where = f"{self._endpoint.authority} did not answer /{'/'.join(route)} as Marquez does"
        return CatalogError(f"{where}. Give the URL of Marquez's API.", 200)


def of_connection(marquez: Json) -> Catalog:
    """From a play, which gives the `reader` or the `token`, and the `ca_cert`, as text."""
    url, reader = marquez["url"], marquez.get("reader")
    if reader:
        url = url.replace("://", f"://{quote(reader['username'], safe='')}:{quote(reader['password'], safe='')}@", 1)
    with tempfile.TemporaryDirectory() as folder:

        def file(name: str) -> Path | None:
            if not marquez.get(name):
                return None
            Path(folder, name).write_text(marquez[name], "utf-8")
            return Path(folder, name)

        return Catalog(url, token_file=None if reader else file("token"), ca_cert=file("ca_cert"))


def _window(start: int, end: int) -> dict[str, str]:
    after, before = (moment_of(at).strftime("%Y-%m-%dT%H:%M:%S.%fZ") for at in (start, end))
    return {"after": after, "before": before}
