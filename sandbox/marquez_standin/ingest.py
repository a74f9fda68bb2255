"""Store an event, in Marquez's order of steps: the order decides what a failed event leaves behind."""

import hashlib
import logging
import re
from typing import Any
from uuid import UUID, uuid4

import psycopg
from psycopg.types.json import Jsonb

from . import validation, views
from .database import Connection, Json
from .refusals import Refusal, is_valid

_FINAL_STATES = {"COMPLETE": "COMPLETED", "FAIL": "FAILED", "ABORT": "ABORTED"}
_IO_TYPES = {"inputs": "INPUT", "outputs": "OUTPUT"}


def store(db: Connection, event: Json) -> None:
    writer = _Writer(db, event)
    status = None
    # Marquez logs the event and updates its model independently, so either can succeed alone.
    for step in (writer.log_event, writer.update_model):
        try:
            step()
        except (psycopg.Error, Refusal) as error:
            logging.error("Could not store an event: %r", error)
            status = error.status if isinstance(error, Refusal) else 500
    if status:
        raise Refusal(status)


def _name_uuid(text: str) -> UUID:
    return UUID(bytes=hashlib.md5(text.encode(), usedforsecurity=False).digest(), version=3)


def _run_uuid(run_id: str) -> UUID:
    return (
        UUID(run_id) if re.fullmatch(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", run_id) else _name_uuid(run_id)
    )


def _renamed(namespace: str) -> str:
    return re.sub(r"[^a-zA-Z0-9:/_.@+-]", "_", namespace)


def _facets(owner: Json, key: str = "facets") -> Json:
    return {name: facet for name, facet in (owner.get(key) or {}).items() if facet is not None}


def _require_valid(datasets: list[Json]) -> None:
    if not all(is_valid(dataset["namespace"], dataset["name"]) for dataset in datasets):
        raise Refusal(400)


class _Writer:
    def __init__(self, db: Connection, event: Json) -> None:
        self.db = db
        self.event = event
        self.kind = validation.kind_of(event)
        self.time = validation.parse_time(event["eventTime"])
        self.run = _run_uuid(event["run"]["runId"]) if self.kind == "RUN_EVENT" else None
        self.type = event.get("eventType") if self.run else None
        self.state = None if self.type is None else _FINAL_STATES.get(self.type.upper(), "RUNNING")
        job_type = _facets(event.get("job") or {}).get("jobType", {})
        self.streaming = job_type.get("processingType", "").upper() == "STREAMING"

    def log_event(self) -> None:
        job = self.event.get("job") or {}
        self._execute(
            """INSERT INTO lineage_events
                   (event_time, event, event_type, job_name, job_namespace, producer, run_uuid, _event_type)
               VALUES (%(time)s, %(event)s, %(type)s, %(name)s, %(namespace)s, %(producer)s, %(run)s, %(kind)s)""",
            event=Jsonb(
                {**self.event, "eventTime": self.time.strftime("%Y-%m-%dT%H:%M:%S.%f").rstrip("0").rstrip(".") + "Z"}
            ),
            type=(self.type or "") if self.run else None,
            name=job.get("name"),
            namespace=job.get("namespace"),
            producer=self.event["producer"],
            kind=self.kind,
        )

    def update_model(self) -> None:
        if self.kind == "DATASET_EVENT":
            self._make_current(self._dataset(self.event["dataset"], "outputs"), "now()")
            return
        namespace = _renamed(self.event["job"]["namespace"])
        self._namespace(namespace)
        parent = _facets(self.event["run"]).get("parent") if self.run else None
        parent_job = self._parent(namespace, parent) if parent else None
        if self.run:
            _require_valid(self.event.get("inputs") or [])
        job = self._job(
            namespace, self.event["job"], parent_job, parent_job["current_run_uuid"] if parent_job else self.run
        )
        if self.run:
            self._own_run(self.run, job, parent)
        self._datasets(job)

    def _execute(self, query: str, **values: Any) -> psycopg.Cursor[Json]:
        return self.db.execute(query, {"time": self.time, "run": self.run, "state": self.state, **values})

    def _namespace(self, name: str) -> None:
        self._execute(
            "INSERT INTO namespaces VALUES (%(name)s, %(time)s, %(time)s, 'anonymous') ON CONFLICT DO NOTHING",
            name=name,
        )

    def _add_facets(self, kind: str, facets: Json, **owner: object) -> None:
        columns, values = "".join(f", {key}" for key in owner), "".join(f", %({key})s" for key in owner)
        for name, facet in facets.items():
            self._execute(
                f"""INSERT INTO {kind}_facets (run_uuid, lineage_event_time, lineage_event_type, name, facet{columns})
                   VALUES (%(run)s, %(time)s, %(event_type)s, %(name)s, %(facet)s{values})""",
                event_type=self.type,
                name=name,
                facet=Jsonb({name: facet}),
                **owner,
            )

    def _job(self, namespace: str, job: Json, parent: Json | None, current_run_uuid: UUID | None) -> Json:
        prefix = f"{parent['name']}." if parent else ""
        simple_name = job["name"].removeprefix(prefix)
        (row,) = self._execute(
            """INSERT INTO jobs (namespace_name, name, uuid, type, simple_name, parent_name, parent_job_uuid,
                                 created_at, updated_at, description, location, current_run_uuid)
               VALUES (%(namespace)s, %(name)s, %(uuid)s, %(type)s, %(simple_name)s, %(parent_name)s,
                       %(parent_job_uuid)s, %(time)s, %(time)s, %(description)s, %(location)s, %(current_run_uuid)s)
               ON CONFLICT (namespace_name, name) DO UPDATE SET
                   updated_at = now(), type = excluded.type, description = excluded.description,
                   location = excluded.location, current_run_uuid = excluded.current_run_uuid
               RETURNING *""",
            namespace=namespace,
            name=prefix + simple_name,
            uuid=uuid4(),
            type="STREAM" if self.streaming else "BATCH",
            simple_name=simple_name,
            parent_name=parent and parent["name"],
            parent_job_uuid=parent and parent["uuid"],
            description=_facets(job).get("documentation", {}).get("description"),
            location=_facets(job).get("sourceCodeLocation", {}).get("url"),
            current_run_uuid=current_run_uuid,
        )
        return row

    def _parent(self, namespace: str, facet: Json) -> Json:
        """Return the parent's job. An unknown parent run is made up, in the child's namespace and state."""
        run_id = facet["run"]["runId"]
        known = self._execute(
            "SELECT jobs.* FROM runs JOIN jobs ON jobs.uuid = job_uuid WHERE runs.uuid = %(run)s",
            run=_run_uuid(run_id),
        ).fetchone()
        if known:
            return known
        job = self._job(namespace, {"name": facet["job"]["name"]}, None, _run_uuid(run_id))
        self._upsert_run(run_id, job, None, {})
        self._mark_time(_run_uuid(run_id))
        return job

    def _own_run(self, run: UUID, job: Json, parent: Json | None) -> None:
        facets = _facets(self.event["run"])
        args = {}
        if parent:
            job_link = {key: parent["job"][key] for key in ("name", "namespace")}
            facets["parent"] = {**parent, "run": {"runId": parent["run"]["runId"]}, "job": job_link}
            args = {"run_id": parent["run"]["runId"], **job_link}
        self._upsert_run(self.event["run"]["runId"], job, _run_uuid(args["run_id"]) if parent else None, args)
        if self.type is None and self.event["run"].get("facets") is not None:
            raise Refusal(500)
        self._add_facets("run", facets)
        self._mark_time(run)
        self._add_facets("job", _facets(self.event["job"]), job_uuid=job["uuid"])

    def _upsert_run(self, run_id: str, job: Json, parent: UUID | None, args: Json) -> None:
        # The last event to arrive sets the state, whatever its time.
        self._execute(
            """INSERT INTO runs (uuid, external_id, created_at, updated_at, current_run_state, transitioned_at,
                                 namespace_name, job_name, job_uuid, parent_run_uuid, standin_args)
               VALUES (%(run)s, %(run_id)s, %(time)s, %(time)s, %(state)s, %(transition)s,
                       %(namespace)s, %(name)s, %(job)s, %(parent)s, %(args)s)
               ON CONFLICT (uuid) DO UPDATE SET
                   updated_at = excluded.updated_at,
                   current_run_state = coalesce(excluded.current_run_state, runs.current_run_state),
                   transitioned_at = coalesce(excluded.transitioned_at, runs.transitioned_at)""",
            run=_run_uuid(run_id),
            run_id=run_id,
            transition=self.time if self.state else None,
            namespace=job["namespace_name"],
            name=job["name"],
            job=job["uuid"],
            parent=parent,
            args=Jsonb(args),
        )

    def _mark_time(self, run: UUID) -> None:
        if self.state:
            column = "started_at" if self.state == "RUNNING" else "ended_at"
            self._execute(f"UPDATE runs SET {column} = %(time)s WHERE uuid = %(run)s", run=run)

    def _datasets(self, job: Json) -> None:
        sides = {side: self.event.get(side) or [] for side in _IO_TYPES}
        bare_end_of_stream = self.streaming and self.state in ("COMPLETED", "FAILED") and not any(sides.values())
        for side, datasets in sides.items():
            for dataset in datasets:
                self._dataset(dataset, side)
            if self.run and not datasets and not bare_end_of_stream:
                self._hide_edges(job, side, None)
        if not self.run:
            version = self._job_version(job, sides)
            self._add_facets("job", _facets(self.event["job"]), job_uuid=job["uuid"], job_version_uuid=version)
            return
        if (self.streaming or self.state in _FINAL_STATES.values()) and not bare_end_of_stream:
            # A job's place in the graph comes from all the events of its run, once that run has ended.
            used = {side: views.run_datasets(self.db, self.run, side) for side in sides}
            _require_valid(used["outputs"])
            self._job_version(job, used)
        if self.streaming or self.state == "COMPLETED":
            for output in views.run_datasets(self.db, self.run, "outputs"):
                self._make_current(output["version"], "now()")

    def _hide_edges(self, job: Json, side: str, but: UUID | None) -> None:
        self._execute(
            """UPDATE job_versions_io_mapping SET is_current_job_version = false
               WHERE job_uuid = %(job)s AND io_type = %(side)s AND is_current_job_version
                 AND job_version_uuid IS DISTINCT FROM %(but)s""",
            job=job["uuid"],
            side=_IO_TYPES[side],
            but=but,
        )

    def _job_version(self, job: Json, sides: dict[str, list[Json]]) -> UUID:
        ids = {side: views.dataset_ids(datasets) for side, datasets in sides.items()}
        version = _name_uuid(f"{job['uuid']}{ids}")
        values = {"version": version, "job": job["uuid"], "at": self.time if self.run else job["created_at"]}
        known = self._execute("SELECT FROM job_versions WHERE uuid = %(version)s", **values).rowcount
        if known and self.run and self.streaming:
            return version
        self._execute(
            """INSERT INTO job_versions VALUES (%(version)s, %(job)s, %(version)s, %(at)s, %(at)s)
               ON CONFLICT (uuid) DO UPDATE SET updated_at = %(at)s""",
            **values,
        )
        for side, datasets in ids.items():
            for dataset in datasets:
                self._hide_edges(job, side, version)
                self._execute(
                    """INSERT INTO job_versions_io_mapping SELECT %(version)s, uuid, %(side)s, %(job)s, NULL, true
                       FROM datasets WHERE namespace_name = %(namespace)s AND name = %(name)s
                       ON CONFLICT (job_version_uuid, dataset_uuid, io_type)
                       DO UPDATE SET is_current_job_version = true""",
                    side=_IO_TYPES[side],
                    **values,
                    **dataset,
                )
        if self.run:
            self._execute("UPDATE runs SET job_version_uuid = %(version)s WHERE uuid = %(run)s", **values)
            self._execute("UPDATE job_versions SET latest_run_uuid = %(run)s WHERE uuid = %(version)s", **values)
            self._execute("UPDATE job_facets SET job_version_uuid = %(version)s WHERE run_uuid = %(run)s", **values)
        self._execute(
            "UPDATE jobs SET current_version_uuid = %(version)s, updated_at = %(at)s WHERE uuid = %(job)s", **values
        )
        return version

    def _source(self, facet: Json | None) -> str:
        name = (facet or {}).get("name") or "default"
        self._execute(
            """INSERT INTO sources VALUES (%(name)s, %(time)s, %(time)s, %(url)s) ON CONFLICT (name) DO UPDATE SET
                   updated_at = %(time)s,
                   connection_url = CASE WHEN %(given)s THEN excluded.connection_url ELSE sources.connection_url END""",
            name=name,
            url=(facet or {}).get("uri") or "",
            given=facet is not None,
        )
        return name

    def _field(self, dataset: UUID, field: Json) -> Json:
        (row,) = self._execute(
            """INSERT INTO dataset_fields (dataset_uuid, updated_at, name, type, description)
               VALUES (%(dataset)s, %(time)s, %(name)s, %(type)s, %(description)s)
               ON CONFLICT (dataset_uuid, name, type) DO UPDATE SET
                   updated_at = excluded.updated_at, description = excluded.description
               RETURNING uuid, name""",
            dataset=dataset,
            **field,
        )
        return row

    def _dataset(self, dataset: Json, side: str) -> UUID:
        facets = _facets(dataset)
        key = {"namespace": dataset["namespace"], "name": dataset["name"]}
        # Unlike a job's, a dataset's namespace is also stored as it came, which is what breaks GET /namespaces.
        self._namespace(dataset["namespace"])
        self._namespace(_renamed(dataset["namespace"]))
        for link in facets.get("symlinks", {}).get("identifiers") or []:
            self._namespace(link["namespace"])
        source = self._source(facets.get("dataSource"))
        (row,) = self._execute(
            """INSERT INTO datasets VALUES (%(namespace)s, %(name)s, %(time)s, %(time)s, %(source)s, %(description)s)
               ON CONFLICT (namespace_name, name) DO UPDATE SET
                   updated_at = excluded.updated_at, description = excluded.description
               RETURNING uuid, current_version_uuid""",
            source=source,
            description=facets.get("documentation", {}).get("description"),
            **key,
        )
        given = facets.get("schema", {}).get("fields") or []
        fields = [{name: field.get(name) for name in ("name", "type", "description")} for field in given]
        stored = [self._field(row["uuid"], field) for field in fields]
        version: UUID | None = row["current_version_uuid"] if side == "inputs" else None
        if version is None:
            version = _name_uuid(f"{key}{source}{[(f['name'], f['type']) for f in fields]}{self.run}")
            self._execute(
                """INSERT INTO dataset_versions
                   VALUES (%(version)s, %(namespace)s, %(name)s, %(time)s, %(writer)s, %(dataset)s, %(fields)s)
                   ON CONFLICT (uuid) DO UPDATE SET run_uuid = excluded.run_uuid""",
                dataset=row["uuid"],
                version=version,
                writer=self.run if side == "outputs" else None,
                fields=Jsonb(fields),
                **key,
            )
        self._execute(
            """INSERT INTO dataset_versions_field_mapping SELECT %(version)s, unnest(%(fields)s::uuid[])
               ON CONFLICT DO NOTHING""",
            version=version,
            fields=[field["uuid"] for field in stored],
        )
        if self.run and side == "outputs":
            self._column_lineage(version, stored, facets.get("columnLineage", {}).get("fields") or {})
        elif self.run:
            self._execute(
                "INSERT INTO runs_input_mapping VALUES (%(run)s, %(version)s) ON CONFLICT DO NOTHING", version=version
            )
            if row["current_version_uuid"] is None:
                self._make_current(version, "%(time)s")
        owner = {"dataset_uuid": row["uuid"], "dataset_version_uuid": version}
        self._add_facets("dataset", facets, type="DATASET", **owner)
        self._add_facets("dataset", _facets(dataset, f"{side[:-1]}Facets"), type=_IO_TYPES[side], **owner)
        return version

    def _make_current(self, version: UUID, time: str) -> None:
        self._execute(
            f"""UPDATE datasets d SET current_version_uuid = v.uuid, updated_at = {time} FROM dataset_versions v
                WHERE v.uuid = %(version)s AND d.uuid = v.dataset_uuid""",
            version=version,
        )

    def _column_lineage(self, version: UUID, fields: list[Json], columns: Json) -> None:
        # An edge is kept only if both of its columns are in a schema facet, the source's among this run's inputs.
        for field in fields:
            lineage = columns.get(field["name"]) or {}
            for source in lineage.get("inputFields") or []:
                self._execute(
                    """INSERT INTO column_lineage
                       SELECT %(version)s, %(target)s, v.uuid, f.uuid, %(description)s, %(type)s, %(time)s, %(time)s
                       FROM runs_input_mapping used JOIN dataset_versions v ON v.uuid = used.dataset_version_uuid
                       JOIN dataset_versions_field_mapping m ON m.dataset_version_uuid = v.uuid
                       JOIN dataset_fields f ON f.uuid = m.dataset_field_uuid
                       WHERE used.run_uuid = %(run)s
                         AND v.namespace_name = %(namespace)s AND v.dataset_name = %(name)s AND f.name = %(field)s
                       ON CONFLICT ON CONSTRAINT column_lineage_pkey DO UPDATE SET updated_at = excluded.updated_at""",
                    version=version,
                    target=field["uuid"],
                    description=lineage.get("transformationDescription"),
                    type=lineage.get("transformationType"),
                    **{key: source.get(key) for key in ("namespace", "name", "field")},
                )
