-- What the rules remember. Nothing here depends on a column of Marquez's, so its migrations stay free to change any.
CREATE SCHEMA IF NOT EXISTS lineage_stack;

-- The code of each job's latest successful run, and when that run started. The code is '' if the producer names none.
CREATE TABLE IF NOT EXISTS lineage_stack.successes (
    job uuid PRIMARY KEY,
    code text NOT NULL,
    started_at timestamptz NOT NULL
);

-- The last run that used a dataset, for each code. The runs of one round belong to one DAG run or parent run.
CREATE TABLE IF NOT EXISTS lineage_stack.edges (
    job uuid,
    dataset uuid,
    io_type text,
    code text,
    round text NOT NULL,
    started_at timestamptz NOT NULL,
    PRIMARY KEY (job, dataset, io_type, code)
);

-- The writes whose column edges are shown.
CREATE TABLE IF NOT EXISTS lineage_stack.writes (
    dataset uuid,
    job uuid,
    run uuid,
    versions uuid[] NOT NULL,
    round text NOT NULL,
    round_at timestamptz NOT NULL,
    instance text NOT NULL,
    written_at timestamptz NOT NULL,
    PRIMARY KEY (dataset, job, run)
);
CREATE INDEX IF NOT EXISTS writes_job ON lineage_stack.writes (job);

-- The jobs and datasets that Marquez stored without the rules, until they are repaired.
CREATE TABLE IF NOT EXISTS lineage_stack.pending (id uuid PRIMARY KEY, kind text NOT NULL);
