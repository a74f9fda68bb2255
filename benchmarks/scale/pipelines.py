"""One day of a large Airflow: every DAG runs once. The bulky facets are those of a recorded real run."""

import hashlib
import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from sandbox.common import ROOT

Json = dict[str, Any]

DAGS = 200
NAMESPACE = "scale"
WAREHOUSE = "postgres://warehouse.example.com:5432"
WIDE = 100
# DAGs of different lanes share no table, so the lanes can be posted side by side.
LANES = 4
# Every run id starts with these eight digits. Another day is the same text with other digits and dates.
ID_PREFIX = 0x10000000

_WRITERS = 8
_TASK_SECONDS = 40
JOBS = DAGS * (_WRITERS + 2)
EVENTS = 2 * JOBS

_RECORDED = ROOT / "tests/data/airflow-events.jsonl"
_RECORDED_DAG_START, _RECORDED_TASK_START, _RECORDED_DAG_END = 0, 1, 4
_PRODUCER = "urn:lineage-stack:airflow"
_TYPES = ("int8", "text", "numeric", "timestamptz", "bool")
_WORDS = ("customer", "order", "invoice", "payment", "product", "region", "account", "shipment", "refund", "visit")


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]

    def dataset(self, **facets: Json) -> Json:
        fields = [
            {"name": name, "type": _TYPES[place % len(_TYPES)], "fields": []} for place, name in enumerate(self.columns)
        ]
        own = {"dataSource": _facet(name=WAREHOUSE, uri=WAREHOUSE), "schema": _facet(fields=fields)}
        return {"namespace": WAREHOUSE, "name": self.name, "facets": own | facets}


@dataclass(frozen=True)
class Task:
    name: str
    inputs: list[Table]
    output: Table | None = None
    fails: bool = False


def dag_name(number: int) -> str:
    return f"pipeline_{number:03}"


def dag_run(number: int, end: datetime, all_wide: bool = False) -> list[Json]:
    """The events of one DAG's run, in order. The DAGs start one after another, in the 24 hours before `end`.

    With `all_wide`, every table that a task writes is a wide one.
    """
    dag, tasks = dag_name(number), list(_tasks(number, all_wide))
    start = end - timedelta(days=1) * (1 - number / DAGS)
    seconds = _TASK_SECONDS * len(tasks) + 1
    failed = any(task.fails for task in tasks)

    first = _recorded(_RECORDED_DAG_START, dag, "", start)
    listed = first["job"]["facets"]["airflow"]
    listed["tasks"] = {task.name: listed["tasks"]["summary"] | {"ui_label": task.name} for task in tasks}
    last = _recorded(_RECORDED_DAG_END, dag, "", start)
    last |= {"eventType": "FAIL" if failed else "COMPLETE", "eventTime": _after(start, seconds)}
    last["run"]["facets"]["airflowDagRun"]["dagRun"] |= {"end_date": last["eventTime"], "duration": seconds}
    last["run"]["facets"]["airflowState"] |= {
        "dagRunState": "failed" if failed else "success",
        "tasksState": {task.name: "failed" if task.fails else "success" for task in tasks},
        "tasksDuration": {task.name: _TASK_SECONDS - 1 for task in tasks},
    }
    return [first, *(event for place, task in enumerate(tasks) for event in _task_run(dag, task, start, place)), last]


def _tasks(number: int, all_wide: bool) -> Iterator[Task]:
    """A chain of SQL tasks, each of which joins raw tables to the one before, and then a test of the last table."""
    wide = number % 10 == 3
    before = [_table(f"raw.lookup_{number:03}")]
    if rank := number // LANES:
        before.append(_step(number % LANES + rank // 2 * LANES, _WRITERS - 1, all_wide))
    for step in range(_WRITERS):
        raw = [
            _table(f"raw.{kind}_{number:03}_{step}", wide and (kind, step) == ("facts", 0))
            for kind in ("facts", "dims")
        ]
        output = _step(number, step, all_wide or (wide and step < 2))
        yield Task(f"build_{step}", raw + before, output)
        before = [output]
    yield Task("check", before, fails=number % 20 == 7)


def _step(number: int, step: int, wide: bool) -> Table:
    return _table(f"{'marts' if step == _WRITERS - 1 else 'staging'}.model_{number:03}_{step}", wide)


def _table(name: str, wide: bool = False) -> Table:
    chance = random.Random(name)
    width = WIDE if wide else chance.randint(4, 12)
    return Table(f"wh.{name}", tuple(f"{chance.choice(_WORDS)}_{place}" for place in range(width)))


def _task_run(dag: str, task: Task, dag_start: datetime, place: int) -> Iterator[Json]:
    """As the agent leaves them: datasets only at the end, and no output from a task that fails."""
    for kind, second in (("START", 1), ("FAIL" if task.fails else "COMPLETE", _TASK_SECONDS)):
        event = _recorded(_RECORDED_TASK_START, dag, task.name, dag_start)
        event |= {"eventType": kind, "eventTime": _after(dag_start, place * _TASK_SECONDS + second)}
        event["run"]["facets"]["lineageStack_code"] = _facet(version=_digest(dag)[:16])
        del event["job"]["facets"]["sql"]
        event["job"]["facets"] |= {
            "lineageStack_ownership": _facet(owners=[{"name": "airflow"}]),
            "lineageStack_tags": _facet(tags=["daily"], labels={}),
        }
        event["inputs"], event["outputs"] = [], []
        if kind != "START":
            _add_results(event, task)
        yield event


def _add_results(event: Json, task: Task) -> None:
    facets = event["run"]["facets"]
    facets["lineageStack_performance"] = _facet(durationSeconds=_TASK_SECONDS - 1, cpuSeconds=0.4)
    event["inputs"] = [table.dataset() for table in task.inputs]
    if task.fails:
        facets["errorMessage"] = _facet(message="The test not_null found bad rows.", programmingLanguage="python")
    if task.output is None:
        test = {"assertion": "not_null", "column": task.inputs[0].columns[0], "success": not task.fails}
        event["inputs"][0]["inputFacets"] = {"dataQualityAssertions": _facet(assertions=[test])}
        return
    chance = random.Random(task.output.name)
    offered = [(table.name, column) for table in task.inputs for column in table.columns]
    sources = {column: chance.sample(offered, chance.choice((1, 1, 1, 2))) for column in task.output.columns}
    way = [{"type": "DIRECT", "subtype": "TRANSFORMATION", "description": "", "masking": False}]
    fields = {
        column: {
            "inputFields": [
                {"namespace": WAREHOUSE, "name": table, "field": field, "transformations": way}
                for table, field in found
            ]
        }
        for column, found in sources.items()
    }
    rows = chance.randint(100, 1_000_000)
    written = task.output.dataset(columnLineage=_facet(fields=fields, dataset=[]))
    event["outputs"] = [written | {"outputFacets": {"outputStatistics": _facet(rowCount=rows)}}]
    facets["lineageStack_rows"] = _facet(written=rows)
    selected = ", ".join(f"coalesce({', '.join(map('.'.join, found))}) AS {name}" for name, found in sources.items())
    joined = " NATURAL JOIN ".join(table.name for table in task.inputs)
    event["job"]["facets"]["sql"] = _facet(query=f"INSERT INTO {task.output.name} SELECT {selected} FROM {joined}")


def _recorded(line: int, dag: str, task: str, start: datetime) -> Json:
    lines = _recording()
    text = re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+\+00:00", start.isoformat(), lines[line])
    for old, job in ((_RECORDED_DAG_START, dag), (_RECORDED_TASK_START, f"{dag}.{task}")):
        text = text.replace(json.loads(lines[old])["run"]["runId"], _run_id(job))
    names = {"demo": NAMESPACE, "orders": dag, "manual": "scheduled", "check-1": f"scheduled__{start.isoformat()}"}
    for old_name, new_name in (names | {"metrics": task or "metrics"}).items():
        text = text.replace(old_name, new_name)
    event: Json = json.loads(text)
    return event


@cache
def _recording() -> list[str]:
    return _RECORDED.read_text().splitlines()


def _run_id(job: str) -> str:
    digits = _digest(job)
    return f"{ID_PREFIX:08x}-{digits[:4]}-7{digits[4:7]}-8{digits[7:10]}-{digits[10:22]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _after(start: datetime, seconds: int) -> str:
    return (start + timedelta(seconds=seconds)).isoformat()


def _facet(**content: Any) -> Json:
    schema = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/BaseFacet"
    return {"_producer": _PRODUCER, "_schemaURL": schema, **content}
