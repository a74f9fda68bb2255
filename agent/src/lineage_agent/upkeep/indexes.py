"""The indexes that Marquez lacks. Each is on a foreign key, and has a name that no migration of Marquez's uses."""

from lineage_agent.base.psql import Psql

FOR_EVENTS = {
    # Without it, each event reads an index of all jobs' edges several times.
    "lineage_stack_edge_symlink": (
        "job_versions_io_mapping (job_symlink_target_uuid) WHERE job_symlink_target_uuid IS NOT NULL"
    ),
    # Without it, deleting a version, as the rules do for a failed run, reads the inputs of all runs.
    "lineage_stack_input_version": "runs_input_mapping (dataset_version_uuid)",
}
FOR_RETENTION = FOR_EVENTS | {
    "lineage_stack_run_job_version": "runs (job_version_uuid)",
    "lineage_stack_run_args": "runs (run_args_uuid)",
    "lineage_stack_job_parent": "jobs (parent_job_uuid)",
    "lineage_stack_edge_dataset": "job_versions_io_mapping (dataset_uuid)",
    "lineage_stack_version_schema": "dataset_versions (dataset_schema_version_uuid)",
    "lineage_stack_schema_field": "dataset_schema_versions_field_mapping (dataset_field_uuid)",
}
_SECONDS = 3600


def create(database: Psql, indexes: dict[str, str]) -> None:
    """Marquez goes on taking events meanwhile."""
    for name, columns in indexes.items():
        # A build that broke off leaves an index that is never used.
        script = f"""
            SELECT 'DROP INDEX CONCURRENTLY {name}' FROM pg_index
            WHERE indexrelid = to_regclass('{name}') AND NOT indisvalid \\gexec
            SELECT 'CREATE INDEX CONCURRENTLY {name} ON {columns}' WHERE to_regclass('{name}') IS NULL \\gexec
        """
        database.run(script, f"Cannot create the index {name}", _SECONDS)
