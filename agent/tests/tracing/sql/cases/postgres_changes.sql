CREATE TABLE src (id int, a text, b text);
CREATE TABLE look (id int, label text, note text);
CREATE TABLE dst (id int PRIMARY KEY, a text, b text);
CREATE TABLE gen (n int GENERATED ALWAYS AS IDENTITY, a text, b text, ab text GENERATED ALWAYS AS (a || b) STORED);
CREATE VIEW v AS SELECT id, upper(a) AS a FROM src WHERE b > '';
CREATE MATERIALIZED VIEW m (x, y) AS SELECT id, label FROM look;
CREATE SCHEMA other;
CREATE TABLE other.src (id int, c text);
CREATE TABLE other.dst (id int, c text);

-- # UPDATE FROM
UPDATE dst d SET a = label, b = d.a FROM look l WHERE l.id = d.id
-- right: dst(a=look.label b=dst.a | dst.id look.id) <- dst look

-- # tuple SET
UPDATE dst SET (a, b) = (SELECT note, label FROM look WHERE look.id = dst.id)
-- right: dst(a=look.note b=look.label | dst.id look.id) <- look

-- # row SET
UPDATE dst SET (a, b) = ROW (s.b, 'x'), id = DEFAULT FROM src s
-- right: dst(a=src.b b= id=) <- src

-- # DELETE USING
DELETE FROM dst USING src WHERE src.a = dst.a
-- right: dst(| dst.a src.a) <- src

-- # MERGE
MERGE INTO dst d USING src s ON d.id = s.id WHEN MATCHED AND s.b = '' THEN DELETE WHEN MATCHED THEN UPDATE SET a = s.b WHEN NOT MATCHED THEN INSERT VALUES (id, a)
-- right: dst(a=src.a+src.b id=src.id | dst.id src.b src.id) <- src

-- # an upsert
INSERT INTO dst AS d SELECT * FROM src ON CONFLICT (id) DO UPDATE SET a = EXCLUDED.b || d.a
-- right: dst(a=dst.a+src.a+src.b b=src.b id=src.id | dst.id src.id) <- dst src

-- # a generated column
INSERT INTO gen OVERRIDING SYSTEM VALUE SELECT id, a FROM src
-- right: gen(a=src.a ab=src.a n=src.id) <- src

-- # a generated column follows an UPDATE
UPDATE gen SET a = label FROM look
-- right: gen(a=look.label ab=gen.b+look.label) <- gen look

-- # rows are moved
WITH gone AS (DELETE FROM src WHERE id > 1 RETURNING *) INSERT INTO dst SELECT * FROM gone
-- right: dst(a=src.a b=src.b id=src.id | src.id) src(| src.id) <- src

-- # UPDATE returns new values
WITH u AS (UPDATE src SET a = label FROM look RETURNING a, note) INSERT INTO dst (a, b) SELECT * FROM u
-- right: dst(a=look.label b=look.note) src(a=look.label) <- look src

-- # an unused CTE still writes
WITH i AS (INSERT INTO dst SELECT * FROM src) SELECT 1
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # each output has its own edges
INSERT INTO dst SELECT * FROM src;
INSERT INTO other.dst SELECT id, note FROM look
-- right: other.dst(c=look.note id=look.id) dst(a=src.a b=src.b id=src.id) <- look src

-- # SELECT INTO
SELECT id, b AS a INTO t FROM src
-- right: t(a=src.b id=src.id) <- src

-- # LIKE
CREATE TABLE t (x int, LIKE src INCLUDING ALL);
INSERT INTO t SELECT 1, * FROM look
-- right: t(a=look.label b=look.note id=look.id x=) <- look

-- # WITH NO DATA
CREATE TABLE t AS SELECT * FROM src WITH NO DATA
-- right: t()

-- # IF NOT EXISTS finds a table
CREATE TABLE IF NOT EXISTS dst AS SELECT * FROM look
-- before: nothing
-- after: !

-- # a view is a source
INSERT INTO dst SELECT * FROM v
-- right: dst(a=v.a id=v.id) <- v

-- # a new view
CREATE VIEW w (x) WITH (security_barrier) AS SELECT a FROM src WITH CHECK OPTION
-- right: w(x=src.a) <- src

-- # a recursive view
CREATE RECURSIVE VIEW w (n) AS SELECT id FROM src UNION ALL SELECT n + 1 FROM w
-- right: w(n=src.id) <- src

-- # REFRESH
REFRESH MATERIALIZED VIEW m
-- right: m(x=look.id y=look.label) <- look

-- # a temporary table carries its filter
CREATE TEMP TABLE t ON COMMIT DROP AS SELECT id, a FROM src WHERE b > '';
INSERT INTO dst SELECT * FROM t
-- right: dst(a=src.a id=src.id | src.b) <- src

-- # a temporary table shadows
CREATE TEMP TABLE src AS SELECT id, b AS a FROM src;
INSERT INTO dst SELECT * FROM src;
DROP TABLE src;
INSERT INTO other.dst SELECT id, a FROM src
-- right: other.dst(c=src.a id=src.id) dst(a=src.b id=src.id) <- src

-- # a temporary table is emptied
CREATE TEMP TABLE t AS TABLE src;
TRUNCATE t;
INSERT INTO t TABLE look;
INSERT INTO dst TABLE t
-- right: dst(a=look.label b=look.note id=look.id) <- look src

-- # a temporary column is overwritten
CREATE TEMP TABLE t AS TABLE src;
UPDATE t SET a = b, b = a;
INSERT INTO dst TABLE t
-- right: dst(a=src.b b=src.a id=src.id) <- src

-- # a later write does not reach back
CREATE TEMP TABLE t AS TABLE src;
INSERT INTO dst TABLE t;
INSERT INTO t TABLE look
-- right: dst(a=src.a b=src.b id=src.id) <- look src

-- # a temporary view sees later rows
CREATE TEMP TABLE t (a text);
CREATE TEMP VIEW w AS TABLE t;
INSERT INTO t SELECT b FROM src;
INSERT INTO dst (a) TABLE w
-- right: dst(a=src.b) <- src

-- # a temporary view keeps its table
CREATE TEMP VIEW w AS TABLE src;
CREATE TEMP TABLE src AS TABLE look;
INSERT INTO dst TABLE w
-- right: dst(a=src.a b=src.b id=src.id) <- look src

-- # COMMIT empties
BEGIN;
CREATE TEMP TABLE t ON COMMIT DELETE ROWS AS TABLE src;
COMMIT;
INSERT INTO dst (a) SELECT a FROM t
-- right: dst(a=) <- src

-- # a staging table
DROP TABLE IF EXISTS stg;
CREATE UNLOGGED TABLE stg AS TABLE src;
INSERT INTO dst TABLE stg;
DROP TABLE stg
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # a table that stays is a source
CREATE TABLE stg AS TABLE src;
INSERT INTO dst (a) SELECT b FROM stg
-- right: dst(a=stg.b) stg(a=src.a b=src.b id=src.id) <- src stg

-- # a swap
CREATE TABLE dst_new AS TABLE src;
ALTER TABLE dst RENAME TO dst_old;
ALTER TABLE dst_new RENAME TO dst;
DROP TABLE dst_old
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # a table is rebuilt from itself
CREATE TABLE n AS SELECT a AS b FROM dst;
DROP TABLE dst;
ALTER TABLE n RENAME TO dst
-- right: dst(b=dst.a) <- dst

-- # the same name in two schemas
DROP TABLE other.src;
CREATE TABLE other.src AS SELECT * FROM src
-- right: other.src(a=src.a b=src.b id=src.id) <- src

-- # a rename
ALTER TABLE dst RENAME TO t
-- right: t(a=dst.a b=dst.b id=dst.id) <- dst

-- # SET SCHEMA
ALTER TABLE gen DROP ab, DROP n, DROP b;
ALTER TABLE gen SET SCHEMA other
-- right: other.gen(a=gen.a) <- gen

-- # a source is dropped later
INSERT INTO other.dst SELECT id, a FROM gen, (SELECT 1 AS id) q;
DROP TABLE gen
-- right: other.dst(c=gen.a id=) gen() <- gen

-- # a source loses a column later
INSERT INTO dst SELECT * FROM look;
ALTER TABLE look DROP note, ADD z text
-- before: dst(a=look.label b=look.note id=look.id) look() <- look
-- after: dst(a? b? id?) look() <- look

-- # columns trade names later
INSERT INTO dst SELECT * FROM src;
ALTER TABLE dst RENAME a TO x;
ALTER TABLE dst RENAME b TO a
-- before: dst(a=src.b id=src.id x=src.a) <- src
-- after: dst() <- src !

-- # a column is added first
ALTER TABLE dst DROP a, ADD COLUMN c text;
INSERT INTO dst SELECT * FROM src
-- right: dst(b=src.a c=src.b id=src.id) <- src

-- # a type changes
ALTER TABLE dst ALTER a TYPE int USING length(b)
-- right: dst(a=dst.b) <- dst

-- # search_path
SET search_path TO missing, other, public;
INSERT INTO dst SELECT src.id, label FROM src, look;
CREATE TABLE t AS SELECT c FROM src
-- right: other.dst(c=look.label id=other.src.id) other.t(c=other.src.c) <- other.src look

-- # set_config
SELECT pg_catalog.set_config('search_path', 'other', false);
INSERT INTO dst TABLE src
-- right: other.dst(c=other.src.c id=other.src.id) <- other.src

-- # SET LOCAL ends
BEGIN;
SET LOCAL search_path = 'other';
COMMIT;
INSERT INTO dst TABLE src
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # a later table would shadow
SET search_path = other, public;
INSERT INTO dst (c) SELECT label FROM look;
CREATE TABLE look (label text)
-- before: other.dst(c=look.label) other.look() <- look
-- after: other.dst(c?) other.look()

-- # a new schema
CREATE SCHEMA new;
SET search_path = new, public;
CREATE TABLE t AS SELECT a FROM src
-- right: new.t(a=src.a) <- src

-- # ROLLBACK
BEGIN;
INSERT INTO dst TABLE look;
ROLLBACK;
INSERT INTO dst TABLE src
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # a savepoint
BEGIN;
INSERT INTO dst TABLE src;
SAVEPOINT s;
INSERT INTO dst TABLE look;
ROLLBACK TO s;
COMMIT
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # EXPLAIN
EXPLAIN INSERT INTO dst TABLE look;
EXPLAIN (ANALYZE false) INSERT INTO dst TABLE look;
EXPLAIN ANALYZE INSERT INTO dst TABLE src
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # DO may change a temporary table
CREATE TEMP TABLE t AS TABLE src;
DO $$ BEGIN UPDATE t SET a = b;END $$;
INSERT INTO dst (a, b) SELECT t.a, note FROM t, look
-- right: dst(a? b=look.note) <- look src !

-- # a routine's body does not run
CREATE PROCEDURE p() BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END;
INSERT INTO dst TABLE look;
END;
INSERT INTO dst TABLE src
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # a rule's body does not run
CREATE RULE r AS ON INSERT TO gen DO (SELECT 1;
DELETE FROM dst;
DELETE FROM src)
-- right: nothing

-- # statements without lineage
CREATE INDEX ON src (a);
ANALYZE src;
GRANT SELECT ON src TO PUBLIC;
COMMENT ON TABLE src IS 'x';
SET work_mem = '4MB'
-- right: nothing

-- # a materialized view without data
CREATE MATERIALIZED VIEW w AS SELECT a FROM src WITH NO DATA
-- right: w(a=src.a) <- src

-- # MERGE from a join
MERGE INTO dst USING src s JOIN look l ON a = label ON dst.id = s.id WHEN MATCHED THEN UPDATE SET a = note
-- right: dst(a=look.note | dst.id look.label src.a src.id) <- look src

-- # constraints are no columns
CREATE TABLE t (key int, PRIMARY KEY (key), index text, FOREIGN KEY (key) REFERENCES dst, CHECK (key > 0));
INSERT INTO t SELECT id, a FROM src
-- right: t(index=src.a key=src.id) <- src

-- # only the shape is copied
CREATE TEMP TABLE t AS SELECT * FROM src WHERE id > 1 AND 1 = 0;
INSERT INTO t TABLE look;
INSERT INTO dst TABLE t UNION ALL (TABLE src LIMIT 0)
-- right: dst(a=look.label b=look.note id=look.id) <- look

-- # a condition that is always true
INSERT INTO dst SELECT * FROM src WHERE 1 = 1 AND (1 = 0 OR true)
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # DISCARD
CREATE TEMP TABLE src (id int);
DISCARD TEMP;
INSERT INTO dst TABLE src
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # pg_temp on the path
SET search_path = pg_temp, public;
CREATE TABLE src (id int);
SET search_path = public, pg_temp;
INSERT INTO dst TABLE src
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # a schema is dropped and made again
DROP SCHEMA other CASCADE;
CREATE SCHEMA other;
SET search_path = other, public;
INSERT INTO dst TABLE src
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # schemas trade names
INSERT INTO other.dst (c) SELECT c FROM other.src;
INSERT INTO dst SELECT * FROM other.src;
ALTER SCHEMA other RENAME TO new
-- right: other.dst(c=other.src.c) dst(a? b? id?) <- other.src !

-- # a swap with a copy of the shape
CREATE TABLE n (LIKE dst INCLUDING ALL);
INSERT INTO n TABLE look UNION ALL TABLE dst;
ALTER TABLE dst RENAME TO o;
ALTER TABLE n RENAME TO dst;
DROP TABLE o
-- right: dst(a=dst.a+look.label b=dst.b+look.note id=dst.id+look.id) <- dst look

-- # a table is filled and renamed
TRUNCATE dst;
INSERT INTO dst TABLE look;
ALTER TABLE dst RENAME TO t
-- right: t(a=look.label b=look.note id=look.id) <- look

-- # a renamed table changes too
INSERT INTO dst TABLE look;
ALTER TABLE look RENAME TO t;
ALTER TABLE t DROP note, ADD z text
-- before: dst(a=look.label b=look.note id=look.id) t(id=look.id label=look.label) <- look
-- after: dst(a? b? id?) t() <- look

-- # two tables trade names
INSERT INTO dst TABLE look;
ALTER TABLE look RENAME TO x;
ALTER TABLE gen RENAME TO look;
ALTER TABLE x RENAME TO gen
-- right: dst(a=look.label b=look.note id=look.id) gen(id=look.id label=look.label note=look.note) look(a=gen.a ab=gen.ab b=gen.b n=gen.n) <- gen look

-- # a swap under a path of two schemas
SET search_path = other, public;
CREATE TABLE n AS SELECT label FROM look;
DROP TABLE dst;
ALTER TABLE n RENAME TO dst
-- before: other.dst(label=look.label) <- look
-- after: other.dst(label=look.label) <- look !

-- # a table that may be there
CREATE TABLE IF NOT EXISTS t (x int, y text);
ALTER TABLE t ADD COLUMN IF NOT EXISTS z text;
INSERT INTO t TABLE src
-- right: t(x=src.id y=src.a z=src.b) <- src
