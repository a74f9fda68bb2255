"""Reads Marquez's listings, to their last page."""

import json
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlencode

from lineage_agent.base.events import Json
from lineage_agent.base.web import Client, Endpoint, NoAnswerError
from lineage_agent.errors import AgentError

_PAUSES = (0, 1, 3)
_VERSIONS_PER_PAGE = 2
_LATEST_RUNS = 10


class CatalogError(AgentError):
    """Marquez gave no usable answer. `status` is None if it gave none at all."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Key(NamedTuple):
    namespace: str
    name: str

    @classmethod
    def of(cls, item: Json) -> "Key":
        return cls(item["namespace"], item["name"])


@dataclass(frozen=True)
class Run:
    id: str
    state: str  # NEW, RUNNING, COMPLETED, FAILED or ABORTED
    ended_at: datetime | None
    outputs: frozenset[Key]

    @classmethod
    def of(cls, item: Json) -> "Run":
        ended = parse_time(item["endedAt"]) if item.get("endedAt") else None
        outputs = frozenset(Key.of(version["datasetVersionId"]) for version in item.get("outputDatasetVersions") or [])
        return cls(item["id"], item["state"], ended, outputs)


@dataclass(frozen=True)
class Job:
    key: Key
    updated_at: datetime
    parent: str | None
    description: str | None
    inputs: list[Key]  # of the latest run, like the outputs
    outputs: list[Key]
    latest_runs: list[Run]  # at most ten, the newest first

    @classmethod
    def of(cls, item: Json) -> "Job":
        return cls(
            key=Key.of(item),
            updated_at=parse_time(item["updatedAt"]),
            parent=item.get("parentJobName"),
            description=item.get("description"),
            inputs=sorted(map(Key.of, item["inputs"])),
            outputs=sorted(map(Key.of, item["outputs"])),
            latest_runs=[Run.of(run) for run in item.get("latestRuns") or []],
        )

    @property
    def is_view(self) -> bool:
        """Such a job only carries a view's edges. Its runs write nothing."""
        return self.key.name.startswith("view.") and not self.parent


@dataclass(frozen=True)
class Dataset:
    """Without facets: the listing has them only for the first ten datasets of each page."""

    key: Key
    created_at: datetime
    updated_at: datetime  # its last completed write, or in a Marquez that is not ours a later read
    description: str | None
    columns: list[Json]  # name, type, description
    column_lineage: list[Json]  # name, inputFields

    @classmethod
    def of(cls, item: Json) -> "Dataset":
        return cls(
            key=Key.of(item),
            created_at=parse_time(item["createdAt"]),
            updated_at=parse_time(item["updatedAt"]),
            description=item.get("description"),
            columns=item.get("fields") or [],
            column_lineage=item.get("columnLineage") or [],
        )


@dataclass(frozen=True)
class Version:
    """A dataset as one run left it. A run that fails makes a version too."""

    columns: list[Json]
    run: Run | None  # None for a dataset that was only read
    job: Key | None  # known once the run has ended

    @classmethod
    def of(cls, item: Json) -> "Version":
        run = item.get("createdByRun") or {}
        job = run.get("jobVersion")
        return cls(item.get("fields") or [], Run.of(run) if run else None, Key.of(job) if job else None)


def parse_time(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


class Catalog:
    """Takes a connection as the relay does: a basic login goes in the URL, and a token in a file."""

    def __init__(
        self,
        url: str,
        *,
        token_file: Path | None = None,
        ca_cert: Path | None = None,
        timeout: float = 60,
        page_size: int = 200,
    ) -> None:
        self._endpoint = Endpoint.parse(url, "Marquez's URL")
        self._client = Client(self._endpoint, timeout, token_file, ca_cert)
        self._page_size = page_size

    def namespaces(self) -> list[str]:
        return [item["name"] for item in self._listing("namespaces", "namespaces") if not item.get("isHidden")]

    def jobs(self, namespace: str) -> list[Job]:
        route = ("namespaces", namespace, "jobs")
        found: dict[str, Job] = {}
        listed = 0
        for item in self._listing("jobs", *route):
            found[item["name"]] = Job.of(item)
            listed += 1
        if len(found) < listed:
            # Jobs are ordered by their last event. One that ties or moves comes twice, in another's place.
            again = self._page("jobs", route, limit=listed + self._page_size)
            found |= {item["name"]: Job.of(item) for item in again}
        return list(found.values())

    def written(self, job: Job) -> set[Key]:
        """A run that fails or is skipped names no output. After a long row of those, only the graph has them."""
        found = set(job.outputs).union(*(run.outputs for run in job.latest_runs))
        if found or len(job.latest_runs) < _LATEST_RUNS:
            return found
        nodes = self._page("graph", ("lineage",), nodeId="job:" + ":".join(job.key), depth=0)
        return {Key.of(output) for node in nodes if node["type"] == "JOB" for output in node["data"]["outputs"]}

    def datasets(self, namespace: str) -> list[Dataset]:
        listed = self._listing("datasets", "namespaces", namespace, "datasets")
        return list({item["name"]: Dataset.of(item) for item in listed if not item.get("deleted")}.values())

    def versions(self, dataset: Key, skip: int = 0) -> Iterator[Version]:
        """The newest first, in small pages: each one costs Marquez a query of its own."""
        route = ("namespaces", dataset.namespace, "datasets", dataset.name, "versions")
        return map(Version.of, self._listing("versions", *route, offset=skip, limit=_VERSIONS_PER_PAGE))

    def events(self, after: datetime, before: datetime) -> Iterator[Json]:
        """The run events from `after` up to `before`, the oldest first."""
        limit = self._page_size
        while True:
            window = {"after": _instant(after), "before": _instant(before), "sortDirection": "asc"}
            page = self._page("events", ("events", "lineage"), limit=limit, **window)
            if len(page) < limit:
                yield from page
                return
            # Events of one instant have no order, so an offset could skip some. A page ends between two instants.
            last = parse_time(page[-1]["eventTime"])
            yield from (event for event in page if parse_time(event["eventTime"]) < last)
            after, limit = (last, self._page_size) if last > after else (after, limit * 2)

    def get(self, *route: str, **query: str | int) -> Json:
        """One answer from below /api/v1. A 500 is retried: Marquez gives it briefly after its database restarts."""
        path = self._endpoint.path.removesuffix("lineage") + "/".join(quote(part, safe="") for part in route)
        target = path + "?" + "&".join(filter(None, (self._endpoint.query, urlencode(query))))
        for pause in _PAUSES:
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

    def _page(self, field: str, route: tuple[str, ...], **query: str | int) -> list[Json]:
        page = self.get(*route, **query).get(field)
        if not isinstance(page, list):
            raise self._not_marquez(route)
        return page

    def _listing(self, field: str, *route: str, offset: int = 0, limit: int = 0) -> Iterator[Json]:
        # totalCount is no guide: namespaces have none, and the others count rows that the pages leave out.
        limit = limit or self._page_size
        while True:
            page = self._page(field, route, limit=limit, offset=offset)
            yield from page
            if len(page) < limit:
                return
            offset += len(page)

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


def _instant(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
