"""A scripted Airflow, Marquez and relay on one loopback server, replaying a recorded DAG run under a fake clock."""

import json
import re
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.verify import clock
from ansible_collections.lineage.stack.plugins.module_utils.verify.marquez import _stored_id
from ansible_collections.lineage.stack.plugins.module_utils.verify.relay import collect
from ansible_collections.lineage.stack.plugins.module_utils.verify.verification import verify

DATA = Path(__file__).parents[2] / "data"
RECORDED_RUN = "check-1"
# The cost of every other route grows with Marquez's history.
FLAT_ROUTES = r"GET /marquez/api/v1/(search|lineage|column-lineage|events/lineage|jobs/runs/[^/]+|namespaces/[^/]+)"


def recorded(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


class FakeClock:
    time = 0.0

    def monotonic(self):
        return self.time

    def sleep(self, seconds):
        self.time += max(seconds, 0.001)


class Stack:
    """Healthy until a test changes it. `override` maps a pattern of "METHOD path" to an answer, or to a function."""

    def __init__(self, url):
        self.url = url
        self.clock = FakeClock()
        self.requests = []
        self.override = {}
        self.major = 3
        self.killed_at = {}
        self.dag_id = "orders"
        self.dag = {"is_paused": False, "fileloc": "/opt/airflow/dags/orders.py", "file_token": "t"}
        self.import_errors = []
        self.run_id = RECORDED_RUN
        self.run_state = "success"
        self.tasks = [self.task("metrics"), self.task("summary")]
        self.running_on = []
        self.log = []
        self.events = recorded("airflow-events.jsonl")[:6]
        self.emitted_for = None
        self.arrives_at = 0
        self.undrawn = set()  # names of jobs and columns whose edges the graph lacks
        self.event_state = "delivered"
        self.status = {"url": "https://backend", "backlog": 0, "delivered": 0, "dropped": 0, "last_error": None}

    @staticmethod
    def task(task_id, **changes):
        base = {"state": "success", "operator": "SQLExecuteQueryOperator", "hostname": "node", "duration": 1}
        return {"task_id": task_id, **base, **changes}

    def relays(self, name="marquez", stored=True):
        return [{"name": name, "url": f"{self.url}/relay", "stored": stored}]

    def options(self, **changes):
        return {
            "airflow": {"url": f"{self.url}/airflow/", "username": "verifier", "password": "s3cret"},
            "marquez": {"url": f"{self.url}/marquez"},
            "namespace": "demo",
            "dag_id": self.dag_id,
            "timeout": 180,
            "lineage_timeout": 5,
            **dict.fromkeys(["conf", "expect", "task_hosts", "worker_concurrency", "relays", "run_id", "receipts"]),
            **changes,
        }

    def verify(self, check_mode=False, **changes):
        return verify(**self.options(**changes), check_mode=check_mode)

    def receipts(self, host, relays=None):
        return collect(relays or self.relays(), self.dag_id, self.run_id, host, timeout=10, check_mode=False)

    def keep_events(self, wanted):
        self.events = [event for event in self.events if wanted(event)]

    def asked(self, pattern):
        return [request for request in self.requests if re.search(pattern, request["line"])]

    def answer(self, method, target, headers, body):
        parts = urlsplit(target)
        path, query = unquote(parts.path), dict(parse_qsl(parts.query))
        self.requests.append({"line": f"{method} {path}", "auth": headers["Authorization"], "body": body})
        for pattern, answer in self.override.items():
            if re.search(pattern, f"{method} {path}") and (answer := answer() if callable(answer) else answer):
                return answer
        _, service, path = path.split("/", 2)
        return getattr(self, f"_{service}")(method, path, query, body)

    def _airflow(self, method, path, query, body):
        if path == "auth/token" and self.major == 3:
            return 201, {"access_token": "jwt"}
        prefix = f"api/v{self.major - 1}/"
        if not path.startswith(prefix):
            return 404, {}
        path = path.removeprefix(prefix)
        if path.endswith("health"):
            parts = ["scheduler", "dag_processor"] if self.major == 3 else ["scheduler"]
            return 200, {"metadatabase": {"status": "healthy"}, **{part: self._health(part) for part in parts}}
        if path == "importErrors":
            return 200, {"import_errors": self.import_errors, "total_entries": len(self.import_errors)}
        if "/logs/" in path:
            lines = [{"event": line} for line in self.log]
            return 200, {"content": lines if self.major == 3 else repr([("node", "\n".join(self.log))])}
        if path.endswith("taskInstances"):
            others = [self.task("other", hostname=host) for host in self.running_on]
            tasks = others if path.startswith("dags/~") else self.tasks
            if "dagRuns/~" in path and not path.startswith("dags/~"):
                tasks = [self.task("summary", hostname="ip-10-0-0-2")]
            offset = int(query["offset"])
            return 200, {"task_instances": tasks[offset : offset + 2], "total_entries": len(tasks)}
        if path.endswith("/tasks"):
            return 200, {"tasks": self.tasks}
        if method == "POST":
            self.run_id = body["dag_run_id"]
            return 200, {}
        if path == "dags":
            return 200, {"dags": [{"dag_id": self.dag_id}], "total_entries": 1}
        times = {"start_date": "2026-12-25T07:49:25.934389Z", "end_date": "2026-12-25T07:49:32.661111Z"}
        if path.endswith("/dagRuns"):
            return 200, {"dag_runs": [{"dag_run_id": self.run_id, **times}] if query["state"] == self.run_state else []}
        if "/dagRuns/" in path:
            return (200, {"state": self.run_state, **times}) if path.endswith(self.run_id) else (404, {})
        return (200, self.dag) if self.dag else (404, {})

    def _health(self, part):
        beat = min(self.clock.time, self.killed_at.get(part, self.clock.time)) // 5 * 5
        return {"status": "healthy" if self.clock.time - beat < 30 else "unhealthy", f"latest_{part}_heartbeat": beat}

    def _emitted(self):
        text = json.dumps(self.events).replace(RECORDED_RUN, self.emitted_for or self.run_id)
        return json.loads(re.sub(r'"orders(?=[".])', f'"{self.dag_id}', text))

    def _marquez(self, method, path, query, body):
        arrived = self.clock.time >= self.arrives_at and self.event_state == "delivered"
        events = self._emitted() if arrived else []
        if path == "api/v1/events/lineage":
            after, before = (datetime.fromisoformat(query[key]) for key in ("after", "before"))
            found = [e for e in events if after <= datetime.fromisoformat(e["eventTime"]) < before]
            page = found[::-1][int(query.get("offset", 0)) :][: int(query["limit"])]
            return 200, {"events": page, "totalCount": len(found)}
        if own := [e for e in events if path == f"api/v1/jobs/runs/{_stored_id(e['run']['runId'])}"]:
            return 200, self._runs(own)[0]
        if path == "api/v1/search":
            return 200, {"results": [event["job"] | {"updatedAt": event["eventTime"]} for event in events]}
        if path == "api/v1/lineage":
            return 200, {"graph": self._job_nodes(events)}
        if path == "api/v1/column-lineage":
            return 200, {"graph": self._column_nodes(events, query["nodeId"].rpartition(":")[2])}
        return 404, recorded("marquez-answers.jsonl")[-1]["body"]

    def _job_nodes(self, events):
        """With the edges of every run that a job ever had."""
        jobs = {}
        for event in events:
            job = jobs.setdefault((event["job"]["namespace"], event["job"]["name"]), event["job"])
            for side in ("inputs", "outputs"):
                job.setdefault(side, []).extend([] if job["name"] in self.undrawn else event[side])
        return [{"type": "JOB", "data": job} for job in jobs.values()]

    def _column_nodes(self, events, table):
        nodes = {}

        def node(dataset, field):
            new = {"id": f"{dataset}:{field}", "data": {"dataset": dataset, "field": field}, "inEdges": []}
            return nodes.setdefault(new["id"], new)

        for output in (output for event in events for output in event["outputs"] if output["name"] == table):
            for column, facet in output["facets"].get("columnLineage", {}).get("fields", {}).items():
                for source in [] if column in self.undrawn else facet["inputFields"]:
                    node(table, column)["inEdges"].append({"destination": node(source["name"], source["field"])["id"]})
        return list(nodes.values())

    @staticmethod
    def _runs(events):
        runs = {}
        for event in events:
            run = runs.setdefault(event["run"]["runId"], {"id": event["run"]["runId"], "facets": {}})
            run["jobVersion"] = event["job"]
            run["facets"].update(event["run"]["facets"])
            run["state"] = {"START": "RUNNING", "COMPLETE": "COMPLETED"}[event["eventType"]]
            run["startedAt" if event["eventType"] == "START" else "endedAt"] = event["eventTime"]
            for side in ("input", "output"):
                run[f"{side}DatasetVersions"] = [{"datasetVersionId": dataset} for dataset in event[f"{side}s"]]
        return list(runs.values())

    def _relay(self, method, path, query, body):
        if path == "status":
            return 200, self.status
        return 200, {"events": [self._receipt(event) for event in self._emitted()]}

    def _receipt(self, event):
        def columns(output):
            fields = output["facets"].get("columnLineage", {}).get("fields", {})
            return {column: facet["inputFields"] for column, facet in fields.items()}

        return {
            "run_id": event["run"]["runId"],
            "job_namespace": event["job"]["namespace"],
            "job_name": event["job"]["name"],
            "event_type": event["eventType"],
            "task_id": event["job"]["name"].partition(".")[2] or None,
            "state": self.event_state if self.clock.time >= self.arrives_at else "waiting",
            "reason": "refused with 422",
            "inputs": event["inputs"],
            "outputs": [{**output, "columns": columns(output)} for output in event["outputs"]],
        }


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        status, data = self.server.stack.answer(self.command, self.path, self.headers, json.loads(body or "null"))
        self.send_response(status)
        self.send_header("Location", f"{self.server.stack.url}/login")
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    do_GET = do_POST = do_PUT = do_PATCH = respond

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.stack = Stack(f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(clock, "time", server.stack.clock)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()
    assert server.stack.asked(" /marquez/") == server.stack.asked(f"{FLAT_ROUTES}$")


@pytest.fixture
def stack(server):
    return server.stack


@pytest.fixture
def closed_url():
    """A port that this test holds, and on which nothing listens."""
    with HTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False) as server:
        server.server_bind()
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def fails_at():
    def check(result, hop, *words):
        assert result.get("hop") == hop, result["msg"]
        assert (result["failed"], result["proven"], result["changed"]) == (True, False, False)
        for word in (hop, *words):
            assert word in result["msg"]

    return check
