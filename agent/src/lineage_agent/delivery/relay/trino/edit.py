"""Makes a repeated query one job, and its datasets true. Each change depends on that event alone."""

import hashlib
import json
import re
from dataclasses import dataclass

from lineage_agent.base.events import Event, Json, mapping, objects, text
from lineage_agent.delivery.relay.trino import datasets
from lineage_agent.delivery.relay.trino.catalogs import Catalogs
from lineage_agent.delivery.relay.trino.statement import Statement

_PLUGIN = "/trino-openlineage"
_QUERY_ID = re.compile(r"\d{8}_\d{6}_\d{5}_\w{5}")
_RUN_FACET = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunFacet"


@dataclass(frozen=True)
class TrinoEdit:
    catalogs: Catalogs | None = None

    def __call__(self, event: Event) -> list[str]:
        data = event.data
        sql = text(data, "job", "facets", "sql", "query")
        if not ((text(data, "producer") or "").endswith(_PLUGIN) and sql and mapping(data, "run")):
            # An Airflow or a dbt on this host may name Trino's tables too.
            return self.catalogs(event) if self.catalogs else []
        statement = Statement(sql)
        datasets.correct(data, statement)
        _name_job(data, statement)
        if self.catalogs:
            self.catalogs(event)
        datasets.drop_partial_schemas(data, statement)
        return ["corrected a query of Trino's"]


def _name_job(data: Json, statement: Statement) -> None:
    """A name that is no query id comes from the user's job.name-format, and stays."""
    query_id = text(data, "job", "name") or ""
    if not (_QUERY_ID.fullmatch(query_id) and (name := statement.job_name)):
        return
    data["job"]["name"] = name
    # Trino 476 has the id nowhere else.
    _run_facet(data, "trino_metadata")["query_id"] = query_id
    # One text reads other tables in another session's schema. As other code, that run replaces the job's edges, which
    # would otherwise lead from one schema's input to the other's output.
    tables = [
        sorted(f"{dataset.get('namespace')} {dataset.get('name')}" for dataset in objects(data, side))
        for side in ("inputs", "outputs")
    ]
    if any(tables):
        _run_facet(data, "lineageStack_code")["version"] = hashlib.sha256(json.dumps(tables).encode()).hexdigest()[:16]


def _run_facet(data: Json, name: str) -> Json:
    facets = data["run"]["facets"] = mapping(data, "run", "facets")
    facets[name] = {"_producer": data["producer"], "_schemaURL": _RUN_FACET} | mapping(facets, name)
    return mapping(facets, name)
