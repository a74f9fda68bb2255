-- What a run adds to the rules' state when it ends.

CREATE OR REPLACE FUNCTION lineage_stack.run_facet(run uuid, wanted text) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT facet -> wanted FROM run_facets WHERE run_uuid = run AND name = wanted
            ORDER BY lineage_event_time DESC LIMIT 1);
END $$;

-- Which runs belong together. A task's SQL is in child runs, which take their place from the task's run.
CREATE OR REPLACE FUNCTION lineage_stack.place_of(run uuid, OUT round text, OUT round_at timestamptz, OUT instance text)
LANGUAGE plpgsql AS $$
DECLARE
    parent uuid := (SELECT parent_run_uuid FROM runs WHERE uuid = run);
    airflow jsonb := coalesce(lineage_stack.run_facet(run, 'airflow'), lineage_stack.run_facet(parent, 'airflow'));
BEGIN
    IF airflow #>> '{dagRun,run_id}' IS NULL THEN
        round := coalesce(parent, run);
        RETURN;
    END IF;
    round := airflow #>> '{dagRun,run_id}';
    instance := coalesce(airflow #>> '{taskInstance,map_index}', '-1');
    -- The instances of overlapping DAG runs write in any order, so the DAG runs' own order decides.
    IF instance <> '-1' THEN
        round_at := airflow #>> '{dagRun,start_date}';
    END IF;
EXCEPTION WHEN data_exception THEN
    round_at := NULL;
END $$;

-- Marquez shows the column edges of every version that it has. So those of a write that was superseded are deleted.
CREATE OR REPLACE FUNCTION lineage_stack.note_writes(run_id uuid, job_id uuid, at timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    place record := lineage_stack.place_of(run_id);
    written record;
    superseded uuid[];
BEGIN
    FOR written IN
        SELECT dataset_uuid AS dataset, array_agg(uuid) AS versions FROM dataset_versions
        WHERE run_uuid = run_id GROUP BY dataset_uuid
    LOOP
        -- Outside Airflow, the runs of one round are told apart by their edges, which keeps a long round small.
        INSERT INTO lineage_stack.writes
        VALUES (written.dataset, job_id, run_id, written.versions, place.round, coalesce(place.round_at, at),
                coalesce(place.instance, (
                    SELECT md5(coalesce(string_agg(DISTINCT output_dataset_field_uuid::text || input_dataset_field_uuid,
                                                   ''), ''))
                    FROM column_lineage WHERE output_dataset_version_uuid = ANY(written.versions))), at)
        ON CONFLICT (dataset, job, run) DO UPDATE SET
            versions = excluded.versions, round = excluded.round, round_at = excluded.round_at,
            instance = excluded.instance, written_at = excluded.written_at;

        WITH ranked AS (
            SELECT run, round, first_value(round) OVER (ORDER BY round_at DESC, written_at DESC, run DESC) AS latest,
                   row_number() OVER (PARTITION BY round, instance ORDER BY written_at DESC, run DESC) AS age
            FROM lineage_stack.writes WHERE dataset = written.dataset AND job = job_id
        ), gone AS (
            DELETE FROM lineage_stack.writes WHERE dataset = written.dataset AND job = job_id
                AND run = ANY(ARRAY(SELECT run FROM ranked WHERE round <> latest OR age > 1))
            RETURNING versions
        )
        SELECT array_agg(version) INTO superseded FROM gone, unnest(versions) version;
        -- Nor may a run keep edges that named them on START and died without an end.
        superseded := superseded || ARRAY(
            SELECT v.uuid FROM dataset_versions v JOIN runs r ON r.uuid = v.run_uuid
            WHERE v.uuid = ANY(ARRAY(
                    SELECT DISTINCT output_dataset_version_uuid FROM column_lineage
                    WHERE output_dataset_field_uuid = ANY(
                        ARRAY(SELECT uuid FROM dataset_fields WHERE dataset_uuid = written.dataset))))
                AND r.job_uuid = job_id AND r.current_run_state = 'RUNNING' AND r.updated_at < at - interval '1 day'
                AND NOT EXISTS (SELECT FROM lineage_stack.writes w
                                WHERE (w.dataset, w.job, w.run) = (written.dataset, job_id, r.uuid)));
        DELETE FROM column_lineage WHERE output_dataset_version_uuid = ANY(superseded);
    END LOOP;
END $$;

-- Marquez makes a version as soon as any event names an output.
CREATE OR REPLACE FUNCTION lineage_stack.undo_writes(run_id uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    unwritten uuid[] := ARRAY(
        SELECT uuid FROM dataset_versions v WHERE run_uuid = run_id
            AND NOT EXISTS (SELECT FROM lineage_stack.writes WHERE dataset = v.dataset_uuid AND run = run_id));
BEGIN
    DELETE FROM column_lineage WHERE output_dataset_version_uuid = ANY(unwritten);
    -- Marquez may use one version for the read and the write of a table that it sees for the first time.
    DELETE FROM dataset_versions v WHERE uuid = ANY(unwritten)
        AND NOT EXISTS (SELECT FROM datasets WHERE uuid = v.dataset_uuid AND current_version_uuid = v.uuid)
        AND NOT EXISTS (SELECT FROM runs_input_mapping WHERE dataset_version_uuid = v.uuid);
    UPDATE dataset_versions SET run_uuid = NULL WHERE uuid = ANY(unwritten);
END $$;

CREATE OR REPLACE FUNCTION lineage_stack.note_success(job_id uuid, new_code text, at timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    old_code text := (SELECT code FROM lineage_stack.successes WHERE job = job_id);
    child uuid;
BEGIN
    INSERT INTO lineage_stack.successes AS known VALUES (job_id, new_code, at)
    ON CONFLICT (job) DO UPDATE SET code = new_code, started_at = at WHERE known.started_at <= at;
    IF NOT FOUND OR coalesce(old_code, '') IN ('', new_code) THEN
        RETURN;
    END IF;
    -- A query that the new code no longer makes has no run that could end its edges.
    FOR child IN SELECT uuid FROM jobs WHERE parent_job_uuid = job_id ORDER BY uuid FOR NO KEY UPDATE LOOP
        UPDATE lineage_stack.successes SET code = new_code, started_at = at
        WHERE job = child AND code = old_code AND started_at < at;
        IF FOUND THEN
            PERFORM lineage_stack.draw(child);
        END IF;
    END LOOP;
END $$;

-- The result depends on event times alone, so a run may be noted twice, and runs in any order.
CREATE OR REPLACE FUNCTION lineage_stack.note_run(run_id uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ran record;
    run_code text;
    run_round text := (lineage_stack.place_of(run_id)).round;
    reconciled jsonb := lineage_stack.run_facet(run_id, 'lineageStack_reconciled');
    wrote boolean;
BEGIN
    SELECT r.job_uuid AS job, r.current_run_state AS state, j.type = 'STREAM' AS streams,
           coalesce(r.started_at, r.ended_at, r.updated_at) AS started_at,
           coalesce(r.ended_at, r.updated_at) AS ended_at
    INTO ran FROM runs r JOIN jobs j ON j.uuid = r.job_uuid WHERE r.uuid = run_id FOR NO KEY UPDATE OF j;
    run_code := left(coalesce(
        lineage_stack.run_facet(run_id, 'lineageStack_code') ->> 'version',
        (SELECT facet #>> '{sourceCodeLocation,version}' FROM job_facets
         WHERE run_uuid = run_id AND name = 'sourceCodeLocation' ORDER BY lineage_event_time DESC LIMIT 1),
        ''), 200);
    wrote := ran.streams OR ran.state = 'COMPLETED' AND coalesce(reconciled ->> 'airflowState', 'success') = 'success';
    IF wrote THEN
        PERFORM lineage_stack.note_writes(run_id, ran.job, ran.ended_at);
    ELSIF ran.state <> 'RUNNING' THEN
        PERFORM lineage_stack.undo_writes(run_id);
    END IF;

    INSERT INTO lineage_stack.edges AS known
    SELECT ran.job, dataset_uuid, io_type, run_code, run_round, ran.started_at FROM (
        SELECT dataset_uuid, 'INPUT' AS io_type FROM runs_input_mapping m
        JOIN dataset_versions v ON v.uuid = m.dataset_version_uuid WHERE m.run_uuid = run_id
        UNION SELECT dataset_uuid, 'OUTPUT' FROM dataset_versions WHERE run_uuid = run_id AND wrote
    ) used
    ON CONFLICT (job, dataset, io_type, code) DO UPDATE SET round = excluded.round, started_at = excluded.started_at
    WHERE known.started_at < excluded.started_at;

    -- A skipped task and one that was marked by hand are COMPLETED too, but their last event names no code.
    IF wrote AND (
        EXISTS (SELECT FROM dataset_versions WHERE run_uuid = run_id)
        OR reconciled IS NULL AND EXISTS (
            SELECT FROM run_facets
            WHERE run_uuid = run_id AND name = 'lineageStack_code' AND upper(lineage_event_type) = 'COMPLETE')
    ) THEN
        PERFORM lineage_stack.note_success(ran.job, run_code, ran.started_at);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION lineage_stack.on_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Marquez links a run to a job version once it has stored its datasets. For a repeated event that changes nothing.
    IF NEW.job_version_uuid IS NOT NULL
        AND (NEW.job_version_uuid IS DISTINCT FROM OLD.job_version_uuid OR NEW = OLD) THEN
        PERFORM lineage_stack.note_run(NEW.uuid);
    END IF;
    RETURN NEW;
:guard
END $$;
