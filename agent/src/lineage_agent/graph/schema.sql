-- For PostgreSQL and SQLite alike. A doc is the JSON of a class in model.py, and a time is in microseconds.
-- Any change to this file or to model.py makes hosts build their graph anew.
CREATE TABLE state (layout bigint NOT NULL, complete integer NOT NULL, compared_until bigint NOT NULL);

-- The copy of Marquez's events. A slice is a span of event times, with Marquez's count when it was read.
CREATE TABLE slices (since bigint PRIMARY KEY, until bigint NOT NULL, events integer NOT NULL);
CREATE INDEX slices_until ON slices (until);
CREATE TABLE shapes (id bigint PRIMARY KEY, doc text NOT NULL);
CREATE TABLE events (at bigint NOT NULL, run text NOT NULL, kind text NOT NULL, shape bigint NOT NULL, doc text NOT NULL);
CREATE INDEX events_at ON events (at);
CREATE INDEX events_run ON events (run);

-- Only a run that has ended, or that streams, has a version.
CREATE TABLE runs (
    id text PRIMARY KEY, job bigint, version bigint,
    started bigint NOT NULL, at bigint NOT NULL, round bigint NOT NULL, round_at bigint NOT NULL
);
CREATE INDEX runs_job ON runs (job, at);
CREATE INDEX runs_version ON runs (version, at);
CREATE TABLE versions (
    id bigint PRIMARY KEY, job bigint NOT NULL, code text NOT NULL, succeeded integer NOT NULL,
    declared integer NOT NULL, doc text NOT NULL, first_seen bigint, last_seen bigint
);
CREATE INDEX versions_job ON versions (job, last_seen);
CREATE INDEX versions_success ON versions (job, succeeded, last_seen);
-- Every edge that there ever was, with its version's times. Its columns are in that version's doc.
CREATE TABLE edges (
    version bigint, dataset bigint, writes integer, job bigint NOT NULL, described integer NOT NULL,
    PRIMARY KEY (version, dataset, writes)
);
CREATE INDEX edges_dataset ON edges (dataset, job);

-- The graph as it is now. `pending` has the jobs and versions whose runs have changed since it was derived.
CREATE TABLE pending (job bigint, version bigint, PRIMARY KEY (job, version));
CREATE TABLE jobs (
    id bigint PRIMARY KEY, namespace text NOT NULL, name text NOT NULL, doc text NOT NULL,
    parent bigint, succeeded integer NOT NULL, deleted integer NOT NULL DEFAULT 0
);
CREATE INDEX jobs_parent ON jobs (parent);
CREATE TABLE datasets (
    id bigint PRIMARY KEY, namespace text NOT NULL, name text NOT NULL, doc text NOT NULL,
    written_at bigint, deleted integer NOT NULL DEFAULT 0, listed_at bigint
);
-- The last part of each dataset's names, and its columns' names, by which a question finds it.
CREATE TABLE names (dataset bigint, name bigint, PRIMARY KEY (dataset, name));
CREATE INDEX names_name ON names (name);
CREATE TABLE symlinks (dataset bigint, link bigint, PRIMARY KEY (dataset, link));
CREATE INDEX symlinks_link ON symlinks (link);
