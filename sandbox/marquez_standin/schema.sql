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
    namespace_name text,
    namespace_uuid uuid,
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
    PRIMARY KEY (namespace_name, name)
);

CREATE TABLE IF NOT EXISTS job_versions (
    uuid uuid PRIMARY KEY,
    job_uuid uuid REFERENCES jobs (uuid) ON DELETE CASCADE,
    version uuid NOT NULL,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    job_name text,
    namespace_uuid uuid,
    namespace_name text,
    location text,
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

CREATE TABLE IF NOT EXISTS sources (
    name text PRIMARY KEY,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    connection_url text NOT NULL
);

CREATE TABLE IF NOT EXISTS datasets (
    namespace_name text,
    name text,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    source_name text NOT NULL,
    description text,
    current_version_uuid uuid,
    last_modified_at timestamp,
    uuid uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    PRIMARY KEY (namespace_name, name)
);

CREATE TABLE IF NOT EXISTS dataset_versions (
    uuid uuid PRIMARY KEY,
    namespace_name text NOT NULL,
    dataset_name text NOT NULL,
    created_at timestamptz NOT NULL,
    run_uuid uuid,
    dataset_uuid uuid REFERENCES datasets (uuid) ON DELETE CASCADE,
    fields jsonb,
    dataset_schema_version_uuid uuid
);
CREATE INDEX IF NOT EXISTS dataset_versions_run ON dataset_versions (run_uuid);

CREATE TABLE IF NOT EXISTS dataset_fields (
    uuid uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    position serial,
    dataset_uuid uuid REFERENCES datasets (uuid) ON DELETE CASCADE,
    updated_at timestamptz NOT NULL,
    name varchar(255) NOT NULL,
    type text,
    description text,
    UNIQUE (dataset_uuid, name, type)
);

CREATE TABLE IF NOT EXISTS dataset_versions_field_mapping (
    dataset_version_uuid uuid REFERENCES dataset_versions ON DELETE CASCADE,
    dataset_field_uuid uuid REFERENCES dataset_fields ON DELETE CASCADE,
    PRIMARY KEY (dataset_version_uuid, dataset_field_uuid)
);

CREATE TABLE IF NOT EXISTS runs_input_mapping (
    run_uuid uuid REFERENCES runs ON DELETE CASCADE,
    dataset_version_uuid uuid REFERENCES dataset_versions ON DELETE CASCADE,
    PRIMARY KEY (run_uuid, dataset_version_uuid)
);

CREATE TABLE IF NOT EXISTS job_versions_io_mapping (
    job_version_uuid uuid REFERENCES job_versions ON DELETE CASCADE,
    dataset_uuid uuid REFERENCES datasets (uuid) ON DELETE CASCADE,
    io_type text,
    job_uuid uuid,
    job_symlink_target_uuid uuid,
    is_current_job_version boolean,
    made_current_at timestamp,
    PRIMARY KEY (job_version_uuid, dataset_uuid, io_type)
);
CREATE INDEX IF NOT EXISTS io_job ON job_versions_io_mapping (job_uuid);

-- A facet is stored under its name: {"schema": {...}}.
CREATE TABLE IF NOT EXISTS facets (
    position serial,
    created_at timestamptz DEFAULT now(),
    run_uuid uuid,
    lineage_event_time timestamptz NOT NULL,
    lineage_event_type text,
    name varchar(255) NOT NULL,
    facet jsonb NOT NULL
);
CREATE TABLE IF NOT EXISTS run_facets (FOREIGN KEY (run_uuid) REFERENCES runs ON DELETE CASCADE) INHERITS (facets);
CREATE TABLE IF NOT EXISTS job_facets (
    job_uuid uuid REFERENCES jobs (uuid) ON DELETE CASCADE,
    job_version_uuid uuid REFERENCES job_versions ON DELETE CASCADE
) INHERITS (facets);
CREATE TABLE IF NOT EXISTS dataset_facets (
    dataset_uuid uuid,
    dataset_version_uuid uuid REFERENCES dataset_versions ON DELETE CASCADE,
    type text NOT NULL,
    FOREIGN KEY (run_uuid) REFERENCES runs ON DELETE CASCADE
) INHERITS (facets);
CREATE INDEX IF NOT EXISTS run_facets_run ON run_facets (run_uuid);
CREATE INDEX IF NOT EXISTS job_facets_run ON job_facets (run_uuid);
CREATE INDEX IF NOT EXISTS job_facets_version ON job_facets (job_version_uuid);
CREATE INDEX IF NOT EXISTS dataset_facets_version ON dataset_facets (dataset_version_uuid);

CREATE TABLE IF NOT EXISTS tags (
    uuid uuid PRIMARY KEY,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    name text NOT NULL UNIQUE,
    description text
);
CREATE TABLE IF NOT EXISTS jobs_tag_mapping (job_uuid uuid REFERENCES jobs (uuid), tag_uuid uuid REFERENCES tags);
CREATE TABLE IF NOT EXISTS datasets_tag_mapping (
    dataset_uuid uuid REFERENCES datasets (uuid) ON DELETE CASCADE,
    tag_uuid uuid REFERENCES tags ON DELETE CASCADE,
    tagged_at timestamp NOT NULL,
    PRIMARY KEY (tag_uuid, dataset_uuid)
);
CREATE TABLE IF NOT EXISTS dataset_fields_tag_mapping (
    dataset_field_uuid uuid REFERENCES dataset_fields ON DELETE CASCADE,
    tag_uuid uuid REFERENCES tags ON DELETE CASCADE,
    tagged_at timestamp NOT NULL,
    PRIMARY KEY (tag_uuid, dataset_field_uuid)
);
-- The stand-in has no symlinks and no versions of schemas.
CREATE TABLE IF NOT EXISTS dataset_symlinks (dataset_uuid uuid);
CREATE TABLE IF NOT EXISTS dataset_schema_versions_field_mapping (
    dataset_schema_version_uuid uuid,
    dataset_field_uuid uuid
);

CREATE TABLE IF NOT EXISTS column_lineage (
    output_dataset_version_uuid uuid REFERENCES dataset_versions ON DELETE CASCADE,
    output_dataset_field_uuid uuid REFERENCES dataset_fields ON DELETE CASCADE,
    input_dataset_version_uuid uuid REFERENCES dataset_versions ON DELETE CASCADE,
    input_dataset_field_uuid uuid REFERENCES dataset_fields ON DELETE CASCADE,
    transformation_description text,
    transformation_type varchar(255),
    created_at timestamp NOT NULL,
    updated_at timestamp NOT NULL,
    PRIMARY KEY (output_dataset_version_uuid, output_dataset_field_uuid, input_dataset_version_uuid, input_dataset_field_uuid)
);
