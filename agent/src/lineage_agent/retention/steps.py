"""What is old in each of Marquez's tables, and how it goes without a cascade into what stays.

A condition names its table by one fixed alias, so that conditions nest. OFFSET 0 makes the planner probe an index for
each row, where it would otherwise read a whole table for each batch.
"""

from dataclasses import dataclass

# The foreign keys that deletes follow, and that Marquez has no index for.
INDEXES = {
    "lineage_stack_input_version": "runs_input_mapping (dataset_version_uuid)",
    "lineage_stack_run_job_version": "runs (job_version_uuid)",
    "lineage_stack_run_args": "runs (run_args_uuid)",
}


@dataclass(frozen=True)
class Step:
    """``before`` runs ahead of each batch's delete, with the batch's keys in :'batch'."""

    name: str
    table: str
    key: str
    condition: str
    before: str = ""
    batch_size: int = 2000


def _none(rows: str) -> str:
    return f"NOT EXISTS (SELECT FROM {rows} OFFSET 0)"


def _newest_of_dataset(facet: str) -> str:
    return _none(
        f"""dataset_facets newer WHERE newer.dataset_version_uuid = {facet}.dataset_version_uuid
            AND newer.name = {facet}.name AND newer.type = {facet}.type
            AND newer.lineage_event_time > {facet}.lineage_event_time"""
    )


# runs.updated_at is the time of the last event to arrive, which need not be the last to happen.
_OLD_RUN = f"""r.created_at < :'cutoff' AND r.updated_at < :'cutoff'
    AND {_none("lineage_events last WHERE last.run_uuid = r.uuid AND last.event_time >= :'cutoff'")}"""

_BEFORE_RUNS = f"""
    UPDATE runs SET parent_run_uuid = NULL WHERE parent_run_uuid = ANY(:'batch');
    UPDATE jobs j SET current_run_uuid = (
        SELECT uuid FROM runs WHERE job_uuid = j.uuid AND uuid <> ALL(:'batch') ORDER BY transitioned_at DESC LIMIT 1
    ) WHERE current_run_uuid = ANY(:'batch');
    UPDATE job_versions jv SET latest_run_uuid = (
        SELECT uuid FROM runs WHERE job_version_uuid = jv.uuid AND uuid <> ALL(:'batch')
        ORDER BY updated_at DESC LIMIT 1
    ) WHERE latest_run_uuid = ANY(:'batch');
    UPDATE dataset_versions SET run_uuid = NULL WHERE run_uuid = ANY(:'batch');
    -- These describe a dataset's version, which may outlive the run.
    UPDATE dataset_facets f SET run_uuid = NULL
    WHERE run_uuid = ANY(:'batch') AND upper(type) IN ('DATASET', 'UNKNOWN', 'INPUT') AND {_newest_of_dataset("f")};
    DELETE FROM job_facets WHERE run_uuid = ANY(:'batch');
    DELETE FROM lineage_events WHERE run_uuid = ANY(:'batch') AND event_time < :'cutoff';
"""


def steps(dry_run: bool) -> list[Step]:
    """In a real pass any row that is still there holds what it refers to. A dry run looks past those that would go."""

    def no_other(rows: str, gone_by_now: str) -> str:
        return _none(f"{rows} AND NOT ({gone_by_now})" if dry_run else rows)

    def no_run(link: str) -> str:
        return no_other(f"runs r WHERE {link}", _OLD_RUN)

    def idle_job(j: str) -> str:
        return f"""{j}.updated_at < :'cutoff' AND {no_run(f"r.job_uuid = {j}.uuid")}
            AND {_none(f"jobs_tag_mapping WHERE job_uuid = {j}.uuid")}"""

    def idle_version(v: str) -> str:
        readers = f"runs_input_mapping m JOIN runs r ON r.uuid = m.run_uuid WHERE m.dataset_version_uuid = {v}.uuid"
        return (
            f"""{v}.created_at < :'cutoff' AND {no_run(f"r.uuid = {v}.run_uuid")} AND {no_other(readers, _OLD_RUN)}"""
        )

    def replaced_version(v: str) -> str:
        current = f"datasets WHERE uuid = {v}.dataset_uuid AND current_version_uuid = {v}.uuid"
        return f"{_none(current)} AND {idle_version(v)}"

    job = f"""{idle_job("j")} AND {no_other("jobs child WHERE child.parent_job_uuid = j.uuid", idle_job("child"))}
        AND {no_other("jobs alias WHERE alias.symlink_target_uuid = j.uuid", idle_job("alias"))}"""
    job_version = f"""jv.updated_at < :'cutoff' AND {no_run("r.job_version_uuid = jv.uuid")}
        AND {_none("jobs WHERE uuid = jv.job_uuid AND current_version_uuid = jv.uuid")}"""

    def idle_dataset(d: str) -> str:
        users = f"""job_versions_io_mapping io JOIN job_versions jv ON jv.uuid = io.job_version_uuid
            JOIN jobs j ON j.uuid = jv.job_uuid WHERE io.dataset_uuid = {d}.uuid"""
        fields = "dataset_fields field JOIN dataset_fields_tag_mapping ON dataset_field_uuid = field.uuid"
        return f"""{d}.updated_at < :'cutoff' AND {_none(f"datasets_tag_mapping WHERE dataset_uuid = {d}.uuid")}
            AND {_none(f"{fields} WHERE field.dataset_uuid = {d}.uuid")}
            AND {no_other(users, f"({job_version}) OR ({job})")}
            AND {_none(f"dataset_versions own WHERE own.dataset_uuid = {d}.uuid AND NOT ({idle_version('own')})")}"""

    # A version that stays keeps its column lineage, and so the versions at the other end of it.
    fed = """column_lineage edge JOIN dataset_versions fed ON fed.uuid = edge.output_dataset_version_uuid
        JOIN datasets target ON target.uuid = fed.dataset_uuid WHERE edge.input_dataset_version_uuid = v.uuid"""
    feeds_nothing = _none(f"{fed} AND NOT ({replaced_version('fed')}) AND NOT ({idle_dataset('target')})")
    dataset = f"""{idle_dataset("d")}
        AND {_none(f"dataset_versions v WHERE v.dataset_uuid = d.uuid AND NOT ({feeds_nothing})")}"""
    newest_of_job = _none(
        """job_facets newer WHERE newer.job_version_uuid = f.job_version_uuid AND newer.name = f.name
           AND newer.lineage_event_time > f.lineage_event_time"""
    )
    return [
        Step("runs", "runs r", "uuid", _OLD_RUN, _BEFORE_RUNS, batch_size=200),
        # Those of a job or a dataset alone, those that Marquez refused, and what its own retention left behind.
        Step(
            "events without a run",
            "lineage_events e",
            "ctid",
            f"""e.event_time < :'cutoff' AND {_none("runs WHERE uuid = e.run_uuid")}""",
        ),
        Step(
            "job facets without a run",
            "job_facets f",
            "ctid",
            f"""f.lineage_event_time < :'cutoff' AND {_none("runs WHERE uuid = f.run_uuid")}
                AND (f.run_uuid IS NOT NULL OR NOT {newest_of_job})""",
        ),
        Step(
            "sets of run arguments",
            "run_args a",
            "uuid",
            f"a.created_at < :'cutoff' AND {no_run('r.run_args_uuid = a.uuid')}",
        ),
        Step("job versions", "job_versions jv", "uuid", job_version, batch_size=200),
        Step("jobs", "jobs j", "uuid", job, batch_size=200),
        Step(
            "dataset versions",
            "dataset_versions v",
            "uuid",
            f"{replaced_version('v')} AND {feeds_nothing}",
            batch_size=200,
        ),
        Step(
            "datasets",
            "datasets d",
            "uuid",
            dataset,
            """DELETE FROM dataset_symlinks WHERE dataset_uuid = ANY(:'batch');
               DELETE FROM dataset_versions WHERE dataset_uuid = ANY(:'batch');""",
            batch_size=50,
        ),
        Step(
            "replaced dataset facets",
            "dataset_facets f",
            "ctid",
            f"f.run_uuid IS NULL AND f.lineage_event_time < :'cutoff' AND NOT {_newest_of_dataset('f')}",
        ),
    ]
