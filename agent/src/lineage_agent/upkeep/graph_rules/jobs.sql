-- A job's edges. Marquez gives each set of datasets a job version. The rules add one version to each job, which holds
-- the edges of all its recent runs and is always the current one.

CREATE OR REPLACE FUNCTION lineage_stack.version_of(job uuid) RETURNS uuid LANGUAGE sql IMMUTABLE
AS $$ SELECT md5('lineage_stack' || job::text)::uuid $$;

CREATE OR REPLACE FUNCTION lineage_stack.prune(job_id uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    success lineage_stack.successes;
BEGIN
    SELECT * INTO success FROM lineage_stack.successes WHERE job = job_id;
    DELETE FROM lineage_stack.edges WHERE job = job_id AND code <> success.code AND started_at <= success.started_at;
    -- Time counts from the job's own runs, so a job that is paused or keeps failing keeps its edges.
    -- Where nothing tells of a change of code, a dataset that is no longer used has to go sooner.
    DELETE FROM lineage_stack.edges WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM (
            SELECT *, dense_rank() OVER (PARTITION BY io_type ORDER BY round_at DESC, round) AS age FROM (
                SELECT ctid, io_type, code, round, started_at,
                       max(started_at) OVER (PARTITION BY io_type, round) AS round_at,
                       max(started_at) OVER (PARTITION BY io_type) AS newest
                FROM lineage_stack.edges WHERE job = job_id) rounds) ranked
        WHERE age > 40 OR started_at < greatest(newest, success.started_at)
            - CASE code WHEN '' THEN interval '8 days' ELSE interval '35 days' END));
END $$;

CREATE OR REPLACE FUNCTION lineage_stack.draw(job_id uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ours uuid := lineage_stack.version_of(job_id);
BEGIN
    PERFORM lineage_stack.prune(job_id);
    INSERT INTO job_versions (uuid, version, job_uuid, created_at, updated_at, job_name, namespace_uuid, namespace_name)
    SELECT ours, ours, uuid, now(), now(), name, namespace_uuid, namespace_name FROM jobs WHERE uuid = job_id
    ON CONFLICT DO NOTHING;
    -- From older versions too: Marquez starts a dataset's graph at any job that ever had it, and finds nothing there.
    DELETE FROM job_versions_io_mapping WHERE job_uuid = job_id
        AND (dataset_uuid, io_type) NOT IN (SELECT dataset, io_type FROM lineage_stack.edges WHERE job = job_id);
    INSERT INTO job_versions_io_mapping
        (job_version_uuid, dataset_uuid, io_type, job_uuid, is_current_job_version, made_current_at)
    SELECT ours, dataset, io_type, job_id, true, now() FROM (
        SELECT dataset, io_type FROM lineage_stack.edges WHERE job = job_id
        EXCEPT SELECT dataset_uuid, io_type FROM job_versions_io_mapping WHERE job_version_uuid = ours) missing
    WHERE EXISTS (SELECT FROM datasets WHERE uuid = dataset);
    UPDATE job_versions_io_mapping SET is_current_job_version = false
    WHERE job_uuid = job_id AND is_current_job_version AND job_version_uuid <> ours;
END $$;

-- Takes the place of the version that Marquez wants to make current, and returns the one to use.
CREATE OR REPLACE FUNCTION lineage_stack.replace_version(job_id uuid, theirs uuid, declared boolean) RETURNS uuid
LANGUAGE plpgsql AS $$
DECLARE
    ours uuid := lineage_stack.version_of(job_id);
    run uuid := (SELECT latest_run_uuid FROM job_versions WHERE uuid = theirs);
    at timestamptz;
BEGIN
    declared := theirs <> ours AND (declared OR run IS NULL);
    IF declared THEN
        -- A job event replaces the edges that are known, and yields to later runs.
        SELECT greatest(created_at, (SELECT started_at FROM lineage_stack.successes WHERE job = job_id),
                        (SELECT max(started_at) FROM lineage_stack.edges WHERE job = job_id))
        INTO at FROM jobs WHERE uuid = job_id;
        INSERT INTO lineage_stack.edges
        SELECT job_id, dataset_uuid, io_type, theirs, theirs, at FROM job_versions_io_mapping
        WHERE job_version_uuid = theirs
        ON CONFLICT (job, dataset, io_type, code) DO UPDATE SET started_at = at;
        IF FOUND THEN
            PERFORM lineage_stack.note_success(job_id, theirs::text, at);
        END IF;
    END IF;
    PERFORM lineage_stack.draw(job_id);
    IF theirs <> ours THEN
        -- Marquez finds a job's facets through its current version.
        UPDATE job_versions own SET latest_run_uuid = run, updated_at = v.updated_at, location = v.location
        FROM job_versions v WHERE own.uuid = ours AND v.uuid = theirs;
        DELETE FROM job_facets WHERE job_version_uuid = ours;
        INSERT INTO job_facets (created_at, job_uuid, job_version_uuid, lineage_event_time, name, facet)
        SELECT DISTINCT ON (name) now(), job_id, ours, lineage_event_time, name, facet FROM (
            SELECT * FROM job_facets WHERE run_uuid = run
            UNION ALL SELECT * FROM job_facets WHERE declared AND job_version_uuid = theirs) given
        ORDER BY name, lineage_event_time DESC;
    END IF;
    RETURN ours;
END $$;

CREATE OR REPLACE FUNCTION lineage_stack.on_job() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.current_version_uuid IS DISTINCT FROM OLD.current_version_uuid
        AND NEW.current_version_uuid <> lineage_stack.version_of(NEW.uuid) THEN
        -- For a job event, Marquez sets the job's time back to its creation. For a run, it takes the event's time.
        NEW.current_version_uuid := lineage_stack.replace_version(
            NEW.uuid, NEW.current_version_uuid, NEW.updated_at = NEW.created_at AND NOT EXISTS (
                SELECT FROM runs WHERE job_uuid = NEW.uuid AND NEW.updated_at IN (created_at, updated_at, ended_at)));
    END IF;
    RETURN NEW;
:guard
END $$;

-- Marquez hides all of a job's edges at any event that names no inputs or no outputs, such as a START.
CREATE OR REPLACE FUNCTION lineage_stack.on_edge() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT NEW.is_current_job_version AND NEW.job_symlink_target_uuid IS NULL
        AND NEW.job_version_uuid = lineage_stack.version_of(NEW.job_uuid) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
:guard
END $$;

CREATE OR REPLACE FUNCTION lineage_stack.on_delete() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM lineage_stack.successes WHERE job = OLD.uuid;
    DELETE FROM lineage_stack.edges WHERE job = OLD.uuid;
    DELETE FROM lineage_stack.writes WHERE job = OLD.uuid OR dataset = OLD.uuid;
    RETURN NEW;
:guard
END $$;
