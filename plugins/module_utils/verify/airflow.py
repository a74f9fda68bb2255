"""The REST APIs of Airflow 2 and 3 behind one interface."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Protocol

from ..host.http import Response
from .clock import Deadline
from .errors import BrokenHop, Hop
from .service import Service, segment

HEALTH_PATHS = {3: "/api/v2/monitor/health", 2: "/api/v1/health"}
PAGE = 100
# How long an API server that restarts in the middle of a verification is waited for.
HICCUP_SECONDS = 15


@dataclass(frozen=True)
class TaskInstance:
    task_id: str
    map_index: int
    state: str | None
    operator: str
    try_number: int
    hostname: str
    queue: str
    pool: str
    duration: float
    start: datetime | None = None
    end: datetime | None = None

    @classmethod
    def of(cls, item: Mapping[str, Any]) -> TaskInstance:
        return cls(
            task_id=item["task_id"],
            map_index=item.get("map_index", -1),
            state=item.get("state"),
            operator=item.get("operator") or "unknown",
            try_number=item.get("try_number") or 1,
            hostname=item.get("hostname") or "",
            queue=item.get("queue") or "default",
            pool=item.get("pool") or "default_pool",
            duration=item.get("duration") or 0,
            start=datetime.fromisoformat(item["start_date"]) if item.get("start_date") else None,
            end=datetime.fromisoformat(item["end_date"]) if item.get("end_date") else None,
        )

    @property
    def emits(self) -> bool:
        """The scheduler passes an EmptyOperator, or a subclass, without running it anywhere."""
        return self.state == "success" and bool(self.hostname or self.duration)


@dataclass(frozen=True)
class DagRun:
    """A DAG run that has ended."""

    dag_id: str
    run_id: str
    start: datetime
    end: datetime
    tasks: list[TaskInstance]

    @classmethod
    def of(cls, dag_id: str, run_id: str, item: Mapping[str, Any], tasks: list[TaskInstance]) -> DagRun:
        start, end = (datetime.fromisoformat(item.get(key) or item["end_date"]) for key in ("start_date", "end_date"))
        return cls(dag_id, run_id, start, end, tasks)


class Airflow(Protocol):
    """What the proof of a run asks of Airflow. Answers have the shapes of the REST API's."""

    major: int

    def connect(self) -> None: ...
    def health(self) -> dict[str, Any]: ...
    def dag(self, dag_id: str) -> dict[str, Any] | None: ...
    def task_ids(self, dag_id: str) -> set[str]: ...
    def import_errors(self) -> list[dict[str, Any]]: ...
    def ask_to_parse(self, dag: Mapping[str, Any]) -> None: ...
    def unpause(self, dag_id: str) -> None: ...
    def trigger(self, dag_id: str, run_id: str, conf: Mapping[str, Any]) -> None: ...
    def dag_run(self, dag_id: str, run_id: str) -> dict[str, Any] | None: ...
    def task_instances(self, dag_id: str, run_id: str, **filters: str) -> list[TaskInstance]: ...
    def log(self, dag_id: str, run_id: str, task: TaskInstance) -> list[str]: ...


class AirflowApi:
    def __init__(self, settings: Mapping[str, Any], deadline: Deadline) -> None:
        self._settings = settings
        self._deadline = deadline
        self._client = Service("airflow", settings, Hop.AIRFLOW_API, deadline)
        self.url = self._client.url
        self.major = 3
        self._connected = False

    def connect(self) -> None:
        """Find out which API this is, and log in, once."""
        if self._connected:
            return
        for major, path in HEALTH_PATHS.items():
            answer = self._client.request("GET", path)
            if "metadatabase" in answer.data:
                self.major = major
                break
            if answer.status not in (200, 404):
                raise self._refusal(answer, f"GET {path}")
        else:
            raise BrokenHop(
                Hop.AIRFLOW_API,
                f"{self.url} is not Airflow's API ({answer}). Set airflow.url to the address of Airflow's UI, "
                "with its path prefix and without /api.",
            )
        if answer.data["metadatabase"].get("status") != "healthy":
            raise BrokenHop(
                Hop.AIRFLOW_DATABASE,
                f"Airflow at {self.url} cannot reach its metadata database. Start it, and read the API server's log.",
                transient=True,
            )
        if self.major == 3 and self._settings.get("username") and not self._settings.get("token"):
            login = {"username": self._settings["username"], "password": self._settings.get("password")}
            answer = self._client.request("POST", "/auth/token", body=login)
            if "access_token" not in answer.data:
                # Airflow's validation errors repeat the request, password and all.
                raise self._refusal(
                    replace(answer, status=401 if answer.status < 429 else answer.status, body=b""), "POST /auth/token"
                )
            self._client.authorization = f"Bearer {answer.data['access_token']}"
        self._connected = True

    def health(self) -> dict[str, Any]:
        return self._call("GET", "/monitor/health" if self.major == 3 else "/health").data

    def dag(self, dag_id: str) -> dict[str, Any] | None:
        return self._find(_dag(dag_id))

    def dag_ids(self) -> list[str]:
        return [dag["dag_id"] for dag in self._list("/dags", "dags", {"order_by": "dag_id"})]

    def latest_run(self, dag_id: str, state: str) -> dict[str, Any] | None:
        """The run that ended last in this state."""
        # A run that was given its state by hand may have no end, and those sort first.
        query = {"state": state, "order_by": "-end_date", "end_date_gte": "1970-01-01T00:00:00Z", "limit": 10}
        runs = self._call("GET", f"{_dag(dag_id)}/dagRuns", query, accept=(404,)).data.get("dag_runs", [])
        return next((run for run in runs if run.get("end_date")), None)

    def task_ids(self, dag_id: str) -> set[str]:
        return {task["task_id"] for task in (self._find(f"{_dag(dag_id)}/tasks") or {}).get("tasks", [])}

    def import_errors(self) -> list[dict[str, Any]]:
        """Empty for a user who may not see them."""
        with suppress(BrokenHop):
            return self._list("/importErrors", "import_errors")
        return []

    def ask_to_parse(self, dag: Mapping[str, Any]) -> None:
        """Only saves time: the file is parsed again in its turn anyway."""
        with suppress(BrokenHop):
            self._client.request("PUT", f"{self._api}/parseDagFile/{segment(dag.get('file_token') or '')}")

    def unpause(self, dag_id: str) -> None:
        self._call("PATCH", _dag(dag_id), {"update_mask": "is_paused"}, {"is_paused": False})

    def pause(self, dag_id: str) -> None:
        self._call("PATCH", _dag(dag_id), {"update_mask": "is_paused"}, {"is_paused": True})

    def is_idle(self, dag_id: str) -> bool:
        runs = f"{_dag(dag_id)}/dagRuns"
        return not any(self._list(runs, "dag_runs", {"state": state}) for state in ("queued", "running"))

    def trigger(self, dag_id: str, run_id: str, conf: Mapping[str, Any]) -> None:
        body: dict[str, Any] = {"dag_run_id": run_id, "conf": conf}
        if self.major == 3:
            body["logical_date"] = None
        # The id is unique, so a conflict means that an attempt whose answer was lost has worked.
        answer = self._call("POST", f"{_dag(dag_id)}/dagRuns", body=body, accept=(400, 404, 409, 422))
        if answer.status not in (200, 409):
            raise BrokenHop(Hop.DAG, f"Airflow refused to trigger {dag_id} ({answer}). Check conf and the DAG.")

    def dag_run(self, dag_id: str, run_id: str) -> dict[str, Any] | None:
        return self._find(_run(dag_id, run_id))

    def task_instances(self, dag_id: str, run_id: str, **filters: str) -> list[TaskInstance]:
        """`~` stands for every DAG or every run."""
        items = self._list(f"{_run(dag_id, run_id)}/taskInstances", "task_instances", filters)
        return [TaskInstance.of(item) for item in items]

    def log(self, dag_id: str, run_id: str, task: TaskInstance) -> list[str]:
        """The lines of a task's log, or none when it cannot be read."""
        path = f"{_run(dag_id, run_id)}/taskInstances/{segment(task.task_id)}/logs/{task.try_number}"
        try:
            answer = self._client.request(
                "GET", self._api + path, {"map_index": task.map_index, "full_content": "true"}
            )
        except BrokenHop:
            return []
        content = answer.data.get("content") or []
        if isinstance(content, str):
            # Airflow 2 sends the repr() of a list of (host, text).
            return content.replace("\\n", "\n").replace("\\'", "'").splitlines()
        return [_log_line(entry) for entry in content]

    @property
    def _api(self) -> str:
        return "/api/v2" if self.major == 3 else "/api/v1"

    def _find(self, path: str) -> dict[str, Any] | None:
        answer = self._call("GET", path, accept=(404,))
        return None if answer.status == 404 else answer.data

    def _list(self, path: str, key: str, filters: Mapping[str, str] | None = None) -> list[dict[str, Any]]:
        items: list[dict[str, Any]] = []
        while True:
            data = self._call("GET", path, {**(filters or {}), "limit": PAGE, "offset": len(items)}).data
            items += data.get(key, [])
            if not data.get(key) or len(items) >= (data.get("total_entries") or 0):
                return items

    def _call(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        accept: tuple[int, ...] = (),
    ) -> Response:
        def attempt() -> Response:
            answer = self._client.request(method, self._api + path, query, body)
            if answer.status != 200 and answer.status not in accept:
                raise self._refusal(answer, f"{method} {self._api}{path}")
            return answer

        return self._deadline.ride_out(HICCUP_SECONDS, attempt)

    def _refusal(self, answer: Response, request: str) -> BrokenHop:
        if answer.status in (401, 403):
            advice = "Check the username and password, or the token, in the airflow option."
            if answer.status == 403:
                advice += " The user must be allowed to read and trigger this DAG, as the role User is."
            if self.major == 2:
                advice += " Airflow 2 also needs the basic_auth backend in [api] auth_backends."
            return BrokenHop(Hop.AIRFLOW_LOGIN, f"{self.url} refused {request} with HTTP {answer.status}. {advice}")
        return BrokenHop(
            Hop.AIRFLOW_API,
            f"{self.url} answered {request} with {answer}. Check that the API server runs, and read its log.",
            transient=answer.status >= 500 or answer.status == 429,
        )


def _dag(dag_id: str) -> str:
    return f"/dags/{segment(dag_id)}"


def _run(dag_id: str, run_id: str) -> str:
    return f"{_dag(dag_id)}/dagRuns/{segment(run_id)}"


def _log_line(entry: Any) -> str:
    if not isinstance(entry, dict):
        return str(entry)
    errors = [f"{error.get('exc_type')}: {error.get('exc_value')}" for error in entry.get("error_detail") or []]
    return " ".join([str(entry.get("event", "")), *errors])
