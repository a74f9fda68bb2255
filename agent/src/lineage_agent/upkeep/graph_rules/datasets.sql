-- A dataset's freshness, columns and source.

-- When a version was written, if a run is known to have written it. Of a run's versions, one with a schema is better.
CREATE OR REPLACE FUNCTION lineage_stack.writer_of(
    version_id uuid, OUT run uuid, OUT job uuid, OUT streams boolean, OUT at timestamptz, OUT described boolean,
    OUT created_at timestamptz
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT r.uuid, j.uuid, j.type = 'STREAM', CASE j.type WHEN 'STREAM' THEN r.updated_at ELSE r.ended_at END,
           EXISTS (SELECT FROM dataset_facets f WHERE f.dataset_version_uuid = v.uuid AND f.name = 'schema'
                   AND f.run_uuid IS NOT NULL), v.created_at
    INTO run, job, streams, at, described, created_at
    FROM dataset_versions v JOIN runs r ON r.uuid = v.run_uuid JOIN jobs j ON j.uuid = r.job_uuid
    WHERE v.uuid = version_id;
END $$;

-- A write that brings no schema, as an outlet's, says nothing about the table's columns.
CREATE OR REPLACE FUNCTION lineage_stack.inherit_schema(older uuid, newer uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    own jsonb := (SELECT nullif(fields, 'null') FROM dataset_versions WHERE uuid = newer);
    known jsonb := (SELECT nullif(fields, 'null') FROM dataset_versions WHERE uuid = older);
BEGIN
    IF EXISTS (SELECT FROM dataset_facets WHERE dataset_version_uuid = newer AND name = 'schema')
        OR EXISTS (SELECT FROM jsonb_array_elements(own) field WHERE field ->> 'type' <> 'UNKNOWN') THEN
        RETURN;
    END IF;
    INSERT INTO dataset_versions_field_mapping (dataset_version_uuid, dataset_field_uuid)
    SELECT newer, dataset_field_uuid FROM dataset_versions_field_mapping WHERE dataset_version_uuid = older
    ON CONFLICT DO NOTHING;
    UPDATE dataset_versions SET fields = known || coalesce((
        SELECT jsonb_agg(field) FROM jsonb_array_elements(own) field
        WHERE field ->> 'name' NOT IN (SELECT jsonb_array_elements(known) ->> 'name')), '[]')
    WHERE uuid = newer AND known IS NOT NULL;
    INSERT INTO dataset_facets (created_at, dataset_uuid, dataset_version_uuid, lineage_event_time, type, name, facet)
    SELECT now(), dataset_uuid, newer, lineage_event_time, type, name, facet FROM dataset_facets
    WHERE dataset_version_uuid = older AND name = 'schema' ORDER BY lineage_event_time DESC LIMIT 1;
END $$;

-- Marquez moves updated_at at every mention, and takes the version that arrives last as the current one.
CREATE OR REPLACE FUNCTION lineage_stack.on_dataset() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    offered record;
    held record;
BEGIN
    offered := lineage_stack.writer_of(NEW.current_version_uuid);
    IF NEW.current_version_uuid IS NOT DISTINCT FROM OLD.current_version_uuid THEN
        IF NEW.last_modified_at IS NOT DISTINCT FROM OLD.last_modified_at THEN
            NEW.updated_at := greatest(OLD.updated_at, offered.at);
        END IF;
        RETURN NEW;
    END IF;
    -- A stream's new run gets no job version if its datasets are the same, and so passes on_run unseen.
    IF offered.streams THEN
        PERFORM lineage_stack.note_writes(offered.run, offered.job, offered.at);
    END IF;
    held := lineage_stack.writer_of(OLD.current_version_uuid);
    IF (offered.at, offered.described, offered.created_at) < (held.at, held.described, held.created_at) THEN
        NEW.current_version_uuid := OLD.current_version_uuid;
        NEW.updated_at := OLD.updated_at;
    ELSE
        NEW.updated_at := coalesce(offered.at, NEW.updated_at);
        PERFORM lineage_stack.inherit_schema(OLD.current_version_uuid, NEW.current_version_uuid);
    END IF;
    RETURN NEW;
:guard
END $$;

-- Marquez keeps a row for each type that a column was given. Its edges do not join, and asking for it answers 500.
-- So its insert is given the known type, and becomes an update of that row. The update is given the new type.
CREATE OR REPLACE FUNCTION lineage_stack.on_field() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    known record;
BEGIN
    IF TG_OP = 'UPDATE' THEN
        NEW.type := coalesce(nullif(current_setting('lineage_stack.type', true), ''), NEW.type);
        RETURN NEW;
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('lineage_stack.fields'), hashtext(NEW.dataset_uuid::text));
    PERFORM set_config('lineage_stack.type', coalesce(nullif(NEW.type, 'UNKNOWN'), ''), true);
    SELECT type, description INTO known FROM dataset_fields
    WHERE dataset_uuid = NEW.dataset_uuid AND name = NEW.name AND type IS NOT NULL
    ORDER BY type = NEW.type DESC LIMIT 1;
    IF coalesce(NEW.type, 'UNKNOWN') = 'UNKNOWN' THEN
        NEW.description := coalesce(NEW.description, known.description);
    END IF;
    NEW.type := coalesce(known.type, NEW.type, 'UNKNOWN');
    RETURN NEW;
:guard
END $$;

-- A facet that the relay made up has done its work by now, and would hide the one that a producer gave.
CREATE OR REPLACE FUNCTION lineage_stack.on_facet() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.facet -> NEW.name::text ->> '_producer' = 'urn:lineage-stack:relay' THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
:guard
END $$;

-- One source without a URL fails the list of all.
CREATE OR REPLACE FUNCTION lineage_stack.on_source() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF coalesce(btrim(NEW.connection_url), '') = '' THEN
        NEW.connection_url := 'unknown';
    END IF;
    RETURN NEW;
:guard
END $$;
