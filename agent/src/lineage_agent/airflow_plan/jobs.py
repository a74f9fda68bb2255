"""The job that a traced script would be."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

from airflow.providers.openlineage import conf
from airflow.providers.openlineage.extractors.manager import ExtractorManager
from openlineage.client.serde import Serde

from lineage_agent.airflow_lineage import assets, sql_datasets
from lineage_agent.airflow_lineage.scope import Traced
from lineage_agent.planning.model import STAR, Job
from lineage_agent.tracing import facets

_RUN = {"runId": "00000000-0000-0000-0000-000000000000"}
_STAR = re.compile(r"(\b(select|distinct|all|returning)|[,.])\s*\*|(^|[;(]|\bas)\s*(table|copy)\s", re.IGNORECASE)


def name_of(task: Any) -> str:
    return f"{task.dag_id}.{task.task_id}"


def digest(parts: Iterable[Any]) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def of(task: Any, traced: Traced, child: str | None = None, with_star: bool = True) -> Job:
    """The task's own job, or its `child`."""
    inputs = [sql_datasets.dataset(traced, table) for table in traced.lineage.inputs]
    outputs = [sql_datasets.written(traced, output) for output in traced.lineage.outputs]
    if not child and (task.inlets or task.outlets):
        declared = assets.declared(ExtractorManager(), task, None, succeeded=True)
        for own, more in ((inputs, declared.inputs), (outputs, declared.outputs)):
            named = {(dataset.namespace, dataset.name) for dataset in own}
            own += [dataset for dataset in more if (dataset.namespace, dataset.name) not in named]
    namespace, text = conf.namespace(), ";\n".join(traced.texts)
    name, parent = (f"{name_of(task)}.{child}", name_of(task)) if child else (name_of(task), task.dag_id)
    run = {
        "parent": {"run": _RUN, "job": {"namespace": namespace, "name": parent}},
        "lineageStack_unresolved": {"items": list(sql_datasets.unresolved(traced))},
    }
    job = {key: Serde.to_dict(facet) for key, facet in facets.of_job(task).items()}
    event = {
        "eventType": "COMPLETE",
        "eventTime": "2000-01-01T00:00:00+00:00",
        "run": _RUN | {"facets": run},
        "job": {"namespace": namespace, "name": name, "facets": job | ({"sql": {"query": "-"}} if text else {})},
        "inputs": list(map(Serde.to_dict, inputs)),
        "outputs": list(map(Serde.to_dict, outputs)),
    }
    words = {*re.findall(r"\w+", text.lower()), *([STAR] if with_star and _STAR.search(text) else [])}
    return Job(event, digest(traced.texts), sorted(words), traced.lineage.missing)


def unresolved_of(job: Job) -> list[dict[str, str]]:
    items: list[dict[str, str]] = job.event["run"]["facets"]["lineageStack_unresolved"]["items"]
    return items
