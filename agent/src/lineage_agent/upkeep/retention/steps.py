"""What is old in each of Marquez's tables, and how it goes without a cascade into what stays.

A condition names its table by one fixed alias, so that conditions nest.
"""

from dataclasses import dataclass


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
    """OFFSET 0 makes the planner probe for each row, where it would otherwise hash a whole table for each batch."""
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

# A dry run creates no index, so it looks rows up in these.
DRY_RUN_PRELUDE = f"""WITH
    staying AS MATERIALIZED (SELECT uuid, job_uuid, job_version_uuid, run_args_uuid FROM runs r WHERE NOT ({_OLD_RUN})),
    still_read AS MATERIALIZED (
        SELECT DISTINCT dataset_version_uuid AS uuid FROM staying JOIN runs_input_mapping ON run_uuid = staying.uuid)"""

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

    def no_run(column: str, value: str) -> str:
        if dry_run:
            return f"({value} IN (SELECT {column} FROM staying)) IS NOT TRUE"
        return _none(f"runs r WHERE r.{column} = {value}")

    def idle_job(j: str) -> str:
        return f"""{j}.updated_at < :'cutoff' AND {no_run("job_uuid", f"{j}.uuid")}
            AND {_none(f"jobs_tag_mapping WHERE job_uuid = {j}.uuid")}"""

    def idle_version(v: str) -> str:
        unread = _none(f"runs_input_mapping WHERE dataset_version_uuid = {v}.uuid")
        if dry_run:
            unread = f"{v}.uuid NOT IN (SELECT uuid FROM still_read)"
        return f"""{v}.created_at < :'cutoff' AND {no_run("uuid", f"{v}.run_uuid")} AND {unread}"""

    def replaced_version(v: str) -> str:
        current = f"datasets WHERE uuid = {v}.dataset_uuid AND current_version_uuid = {v}.uuid"
        return f"{_none(current)} AND {idle_version(v)}"

    job = f"""{idle_job("j")} AND {no_other("jobs child WHERE child.parent_job_uuid = j.uuid", idle_job("child"))}
        AND {no_other("jobs alias WHERE alias.symlink_target_uuid = j.uuid", idle_job("alias"))}"""
    job_version = f"""jv.updated_at < :'cutoff' AND {no_run("job_version_uuid", "jv.uuid")}
        AND {_none("jobs WHERE uuid = jv.job_uuid AND current_version_uuid = jv.uuid")}"""

    def idle_dataset(d: str) -> str:
        users = f"""job_versions_io_mapping io JOIN job_versions jv ON jv.uuid = io.job_version_uuid
            JOIN jobs j ON j.uuid = jv.job_uuid WHERE io.dataset_uuid = {d}.uuid"""
        fields = "dataset_fields field JOIN dataset_fields_tag_mapping ON dataset_field_uuid = field.uuid"
        # The inventory's tags have that time. One pattern there would otherwise keep every dataset for ever.
        by_hand = "tagged_at > 'epoch'"
        return f"""{d}.updated_at < :'cutoff'
            AND {_none(f"datasets_tag_mapping WHERE dataset_uuid = {d}.uuid AND {by_hand}")}
            AND {_none(f"{fields} WHERE field.dataset_uuid = {d}.uuid AND {by_hand}")}
            AND {no_other(users, f"({job_version}) OR ({job})")}
            AND {_none(f"dataset_versions own WHERE own.dataset_uuid = {d}.uuid AND NOT ({idle_version('own')})")}"""

    # A version that stays keeps its column lineage, and so the versions at the other end of it.
    target_goes = _none(f"datasets target WHERE target.uuid = fed.dataset_uuid AND NOT ({idle_dataset('target')})")
    fed_goes = _none(
        f"""dataset_versions fed WHERE fed.uuid = edge.output_dataset_version_uuid
            AND NOT ({replaced_version("fed")}) AND NOT {target_goes}"""
    )
    feeds_nothing = _none(f"column_lineage edge WHERE edge.input_dataset_version_uuid = v.uuid AND NOT {fed_goes}")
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
            f"a.created_at < :'cutoff' AND {no_run('run_args_uuid', 'a.uuid')}",
        ),
        Step("job versions", "job_versions jv", "uuid", job_version, batch_size=200),
        Step("jobs", "jobs j", "uuid", job, batch_size=200),
        Step(
            "dataset versions",
            "dataset_versions v",
            "uuid",
            f"CASE WHEN {replaced_version('v')} THEN {feeds_nothing} END",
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
