-- lineage_events and runs have Marquez's column names, types and meanings, so SQL written for Marquez runs on them.
-- The other tables are the stand-in's own. Their lengths and keys make PostgreSQL refuse what it refuses for Marquez.

CREATE TABLE IF NOT EXISTS lineage_events (
    event_time timestamptz NOT NULL,
    event jsonb NOT NULL,
    event_type text,
    job_name text,
    job_namespace text,
    producer text,
    run_uuid uuid,
    created_at timestamptz DEFAULT now(),
    _event_type varchar(64) DEFAULT 'RUN_EVENT'
);
CREATE INDEX IF NOT EXISTS lineage_events_job ON lineage_events (job_name, job_namespace);
CREATE INDEX IF NOT EXISTS lineage_events_run ON lineage_events (run_uuid);

CREATE TABLE IF NOT EXISTS runs (
    uuid uuid PRIMARY KEY,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    current_run_state varchar(64),
    transitioned_at timestamp,
    started_at timestamp,
    ended_at timestamp,
    external_id text,
    namespace_name text,
    job_name text,
    parent_run_uuid uuid,
    job_version_uuid uuid,
    standin_args jsonb NOT NULL
);
CREATE INDEX IF NOT EXISTS runs_job ON runs (namespace_name, job_name);

CREATE TABLE IF NOT EXISTS namespaces (
    name text PRIMARY KEY,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    owner varchar(64) NOT NULL,
    description text
);
INSERT INTO namespaces VALUES ('default', now(), now(), 'anonymous', 'The default namespace.') ON CONFLICT DO NOTHING;

CREATE TABLE IF NOT EXISTS jobs (
    namespace text,
    name text,
    uuid uuid NOT NULL,
    type text NOT NULL,
    simple_name text NOT NULL,
    parent_name text,
    parent_uuid uuid,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    description text,
    location text,
    current_run uuid,
    current_version uuid,
    facets jsonb NOT NULL DEFAULT '{}',
    inputs jsonb NOT NULL DEFAULT '[]',
    outputs jsonb NOT NULL DEFAULT '[]',
    PRIMARY KEY (namespace, name)
);

CREATE TABLE IF NOT EXISTS datasets (
    namespace text,
    name text,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    source text NOT NULL,
    description text,
    current_version uuid,
    PRIMARY KEY (namespace, name)
);

CREATE TABLE IF NOT EXISTS dataset_versions (
    uuid uuid PRIMARY KEY,
    namespace text NOT NULL,
    name text NOT NULL,
    created_at timestamptz NOT NULL,
    run uuid
);

CREATE TABLE IF NOT EXISTS dataset_fields (
    position serial,
    version uuid NOT NULL,
    name varchar(255) NOT NULL,
    type text NOT NULL,
    description text,
    PRIMARY KEY (version, name, type)
);

CREATE TABLE IF NOT EXISTS run_datasets (
    run uuid,
    side text,
    version uuid,
    facets jsonb NOT NULL,
    PRIMARY KEY (run, side, version)
);

-- The owner is a run, a dataset version, or a job within one run.
CREATE TABLE IF NOT EXISTS facets (
    position serial,
    kind text NOT NULL,
    owner uuid NOT NULL,
    event_time timestamptz NOT NULL,
    name varchar(255) NOT NULL,
    facet jsonb NOT NULL
);
CREATE INDEX IF NOT EXISTS facets_owner ON facets (owner);

CREATE TABLE IF NOT EXISTS column_lineage (
    output_version uuid,
    output_field text,
    input_version uuid,
    input_field text,
    description text,
    type varchar(255),
    PRIMARY KEY (output_version, output_field, input_version, input_field)
);
