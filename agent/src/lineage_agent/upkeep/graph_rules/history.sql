-- Repairs what Marquez stored before it had the rules.

CREATE OR REPLACE FUNCTION lineage_stack.repair_job(job_id uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    run uuid;
BEGIN
    PERFORM FROM jobs WHERE uuid = job_id FOR NO KEY UPDATE;
    -- Of the runs with the same datasets, only the newest and its siblings can add anything.
    FOR run IN
        SELECT uuid FROM (
            SELECT *, first_value(coalesce(parent_run_uuid, uuid)) OVER (
                PARTITION BY job_version_uuid, current_run_state ORDER BY updated_at DESC) AS newest
            FROM runs WHERE job_uuid = job_id AND job_version_uuid IS NOT NULL) r
        WHERE coalesce(parent_run_uuid, uuid) = newest
            OR current_run_state <> 'COMPLETED' AND EXISTS (SELECT FROM dataset_versions WHERE run_uuid = r.uuid)
        ORDER BY updated_at
    LOOP
        PERFORM lineage_stack.note_run(run);
    END LOOP;
    DELETE FROM column_lineage WHERE output_dataset_version_uuid = ANY(ARRAY(
        SELECT v.uuid FROM runs r JOIN dataset_versions v ON v.run_uuid = r.uuid
        WHERE r.job_uuid = job_id AND r.current_run_state = 'COMPLETED' AND r.job_version_uuid IS NOT NULL
        EXCEPT SELECT unnest(versions) FROM lineage_stack.writes WHERE job = job_id));
    run := (SELECT lineage_stack.replace_version(uuid, current_version_uuid, false) FROM jobs WHERE uuid = job_id);
    UPDATE jobs SET current_version_uuid = run WHERE uuid = job_id;
END $$;

-- Merges the rows of each column into the one with its latest real type.
CREATE OR REPLACE FUNCTION lineage_stack.repair_dataset(dataset_id uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ids uuid[];
    kept uuid;
    others uuid[];
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('lineage_stack.fields'), hashtext(dataset_id::text));
    FOR ids IN
        SELECT array_agg(uuid ORDER BY coalesce(type, 'UNKNOWN') = 'UNKNOWN', updated_at DESC)
        FROM dataset_fields WHERE dataset_uuid = dataset_id GROUP BY name HAVING count(*) > 1
    LOOP
        kept := ids[1];
        others := ids[2:];
        PERFORM FROM dataset_fields WHERE uuid = ANY(others) FOR UPDATE;
        INSERT INTO column_lineage (
            output_dataset_version_uuid, output_dataset_field_uuid, input_dataset_version_uuid,
            input_dataset_field_uuid, transformation_description, transformation_type, created_at, updated_at)
        SELECT output_dataset_version_uuid,
               CASE WHEN output_dataset_field_uuid = ANY(others) THEN kept ELSE output_dataset_field_uuid END,
               input_dataset_version_uuid,
               CASE WHEN input_dataset_field_uuid = ANY(others) THEN kept ELSE input_dataset_field_uuid END,
               transformation_description, transformation_type, created_at, updated_at
        FROM column_lineage WHERE output_dataset_field_uuid = ANY(others) OR input_dataset_field_uuid = ANY(others)
        ON CONFLICT DO NOTHING;
        INSERT INTO dataset_versions_field_mapping (dataset_version_uuid, dataset_field_uuid)
        SELECT dataset_version_uuid, kept FROM dataset_versions_field_mapping WHERE dataset_field_uuid = ANY(others)
        ON CONFLICT DO NOTHING;
        INSERT INTO dataset_schema_versions_field_mapping (dataset_schema_version_uuid, dataset_field_uuid)
        SELECT dataset_schema_version_uuid, kept FROM dataset_schema_versions_field_mapping
        WHERE dataset_field_uuid = ANY(others) ON CONFLICT DO NOTHING;
        INSERT INTO dataset_fields_tag_mapping (dataset_field_uuid, tag_uuid, tagged_at)
        SELECT kept, tag_uuid, tagged_at FROM dataset_fields_tag_mapping WHERE dataset_field_uuid = ANY(others)
        ON CONFLICT DO NOTHING;
        DELETE FROM dataset_fields WHERE uuid = ANY(others);
    END LOOP;
    UPDATE dataset_fields SET type = 'UNKNOWN' WHERE dataset_uuid = dataset_id AND type IS NULL;
END $$;
