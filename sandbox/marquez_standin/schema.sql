-- What the product's SQL reads or deletes has Marquez's names, meanings and cascades, so that SQL runs here too.
-- The rest is the stand-in's own. Lengths and keys make PostgreSQL refuse what it refuses for Marquez.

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
    uuid uuid NOT NULL UNIQUE,
    type text NOT NULL,
    simple_name text NOT NULL,
    parent_name text,
    parent_job_uuid uuid REFERENCES jobs (uuid) ON DELETE CASCADE,
    symlink_target_uuid uuid,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    description text,
    location text,
    current_run_uuid uuid,
    current_version_uuid uuid,
    facets jsonb NOT NULL DEFAULT '{}',
    inputs jsonb NOT NULL DEFAULT '[]',
    outputs jsonb NOT NULL DEFAULT '[]',
    PRIMARY KEY (namespace, name)
);

CREATE TABLE IF NOT EXISTS job_versions (
    uuid uuid PRIMARY KEY,
    job_uuid uuid REFERENCES jobs (uuid) ON DELETE CASCADE,
    updated_at timestamptz NOT NULL,
    latest_run_uuid uuid
);

CREATE TABLE IF NOT EXISTS run_args (uuid uuid PRIMARY KEY, created_at timestamptz NOT NULL);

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
    job_uuid uuid,
    parent_run_uuid uuid REFERENCES runs ON DELETE CASCADE,
    job_version_uuid uuid REFERENCES job_versions ON DELETE CASCADE,
    run_args_uuid uuid REFERENCES run_args ON DELETE CASCADE,
    standin_args jsonb NOT NULL
);
CREATE INDEX IF NOT EXISTS runs_job ON runs (namespace_name, job_name);

CREATE TABLE IF NOT EXISTS datasets (
    namespace text,
    name text,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    source text NOT NULL,
    description text,
    current_version_uuid uuid,
    uuid uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    PRIMARY KEY (namespace, name)
);

CREATE TABLE IF NOT EXISTS dataset_versions (
    uuid uuid PRIMARY KEY,
    namespace text NOT NULL,
    name text NOT NULL,
    created_at timestamptz NOT NULL,
    run_uuid uuid,
    dataset_uuid uuid REFERENCES datasets (uuid) ON DELETE CASCADE
);

CREATE TABLE IF NOT EXISTS dataset_fields (
    position serial,
    uuid uuid,
    dataset_uuid uuid,
    version uuid NOT NULL,
    name varchar(255) NOT NULL,
    type text NOT NULL,
    description text,
    PRIMARY KEY (version, name, type)
);

CREATE TABLE IF NOT EXISTS run_datasets (
    run uuid REFERENCES runs ON DELETE CASCADE,
    side text,
    version uuid REFERENCES dataset_versions ON DELETE CASCADE,
    facets jsonb NOT NULL,
    PRIMARY KEY (run, side, version)
);

CREATE TABLE IF NOT EXISTS runs_input_mapping (
    run_uuid uuid REFERENCES runs ON DELETE CASCADE,
    dataset_version_uuid uuid REFERENCES dataset_versions ON DELETE CASCADE,
    PRIMARY KEY (run_uuid, dataset_version_uuid)
);

CREATE TABLE IF NOT EXISTS job_versions_io_mapping (
    job_version_uuid uuid REFERENCES job_versions ON DELETE CASCADE,
    dataset_uuid uuid REFERENCES datasets (uuid) ON DELETE CASCADE,
    PRIMARY KEY (job_version_uuid, dataset_uuid)
);

-- The owner is a run, a dataset version, or a job within one run.
CREATE TABLE IF NOT EXISTS facets (
    position serial,
    owner uuid NOT NULL,
    run_uuid uuid,
    lineage_event_time timestamptz NOT NULL,
    name varchar(255) NOT NULL,
    facet jsonb NOT NULL
);
CREATE TABLE IF NOT EXISTS run_facets (FOREIGN KEY (run_uuid) REFERENCES runs ON DELETE CASCADE) INHERITS (facets);
CREATE TABLE IF NOT EXISTS job_facets (job_version_uuid uuid) INHERITS (facets);
CREATE TABLE IF NOT EXISTS dataset_facets (
    dataset_version_uuid uuid GENERATED ALWAYS AS (owner) STORED,
    type text DEFAULT 'DATASET',
    FOREIGN KEY (owner) REFERENCES dataset_versions ON DELETE CASCADE,
    FOREIGN KEY (run_uuid) REFERENCES runs ON DELETE CASCADE
) INHERITS (facets);
CREATE INDEX IF NOT EXISTS run_facets_owner ON run_facets (owner);
CREATE INDEX IF NOT EXISTS job_facets_owner ON job_facets (owner);
CREATE INDEX IF NOT EXISTS dataset_facets_owner ON dataset_facets (owner);

CREATE TABLE IF NOT EXISTS jobs_tag_mapping (job_uuid uuid REFERENCES jobs (uuid), tag text);
CREATE TABLE IF NOT EXISTS datasets_tag_mapping (dataset_uuid uuid REFERENCES datasets (uuid) ON DELETE CASCADE, tag text);
-- The stand-in has neither tags on columns nor symlinks.
CREATE TABLE IF NOT EXISTS dataset_fields_tag_mapping (dataset_field_uuid uuid);
CREATE TABLE IF NOT EXISTS dataset_symlinks (dataset_uuid uuid);

CREATE TABLE IF NOT EXISTS column_lineage (
    output_version uuid REFERENCES dataset_versions ON DELETE CASCADE,
    output_dataset_version_uuid uuid GENERATED ALWAYS AS (output_version) STORED,
    output_field text,
    input_version uuid REFERENCES dataset_versions ON DELETE CASCADE,
    input_dataset_version_uuid uuid GENERATED ALWAYS AS (input_version) STORED,
    input_field text,
    description text,
    type varchar(255),
    PRIMARY KEY (output_version, output_field, input_version, input_field)
);
