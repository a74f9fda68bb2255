CREATE TABLE src (id int, a text, b text);
CREATE TABLE look (id int, label text, note text);
CREATE TABLE dst (id int PRIMARY KEY, a text, b text);

-- # parameters of psycopg
INSERT INTO dst SELECT id %% 2, %s::text, b || %(x)s FROM src WHERE a LIKE 'x%%' AND id IN %s LIMIT %s
-- right: dst(a= b=src.b id=src.id | src.a src.id) <- src

-- # other parameters
INSERT INTO dst SELECT id + :x, ?, $1 || b || :2 FROM src
-- right: dst(a= b=src.b id=src.id) <- src

-- # rows as a parameter
INSERT INTO dst (id, a) VALUES %s;
UPDATE src SET a = v.a FROM (VALUES %s) v (id, a) WHERE v.id = src.id
-- right: dst(a= id=) src(a= | src.id)

-- # an ambiguous name
INSERT INTO dst SELECT id, a FROM src, look
-- right: dst(a=src.a id?) <- look src

-- # an unknown column
INSERT INTO dst SELECT id, nope || a FROM src
-- right: dst(a? id=src.id) <- src

-- # an unknown target column
INSERT INTO dst (id, nope) SELECT id, a FROM src
-- right: dst(id=src.id nope?) <- src

-- # an unknown table
INSERT INTO dst SELECT s.id, x FROM src s, public.nope
-- right: dst(a? id=src.id) <- nope src !

-- # a bare unknown table may be temporary
INSERT INTO dst (a) SELECT a FROM nope;
INSERT INTO nope TABLE src
-- right: dst(a?) <- src !

-- # no position after an unknown star
INSERT INTO dst SELECT s.id, n.*, s.b FROM src s, nope n
-- right: dst(a? b? id=src.id) <- src

-- # an unknown table may have the outer name
INSERT INTO dst (a) SELECT (SELECT a FROM nope) FROM src
-- right: dst(a?) <- src

-- # too many values
INSERT INTO dst (a) SELECT a, b FROM src
-- right: dst(a?) <- src

-- # a bad statement costs only itself
INSERT INTO look SELEC 1 FROM;
INSERT INTO dst TABLE src;
SELECT 'open
-- right: dst(a=src.a b=src.b id=src.id) look(id? label? note?) <- src !

-- # a bad statement spoils what it writes
CREATE TEMP TABLE t AS TABLE src;
UPDATE t SET a = = 1;
INSERT INTO dst (a) SELECT a FROM t
-- right: dst(a?) <- src !

-- # a bad statement makes a table that shadows
CREATE TEMP TABLE src AS SELEC 1 FROM;
INSERT INTO dst (a) SELECT a FROM src
-- right: dst(a?) !

-- # a search path that is not known
SELECT set_config('search_path', %s, false);
INSERT INTO public.dst (a) SELECT a FROM src
-- right: dst(a?)

-- # CALL and EXECUTE
CALL p();
EXECUTE q
-- right: !

-- # COPY from the client
COPY dst (id, a) FROM stdin;
1	it's
\.
COPY (SELECT a FROM src) TO STDOUT;
COPY look TO '/x'
-- right: dst(a= id=) <- look src

-- # COPY from a file
COPY dst (id) FROM '/x' WITH (FORMAT csv)
-- right: dst(id?)

-- # psql's commands
\set ON_ERROR_STOP on
\echo it's
INSERT INTO dst TABLE src
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # MERGE by source
MERGE INTO dst USING src ON false WHEN NOT MATCHED BY SOURCE THEN UPDATE SET a = b
-- right: dst(a=dst.b) <- dst src

-- # an extension's operators
INSERT INTO dst (a) SELECT a <@> b FROM src WHERE id <% id AND a ~~ ANY (%s) AND id =? AND id != 1
-- right: dst(a=src.a+src.b | src.a src.id) <- src

-- # a template
INSERT INTO dst (a) SELECT {{ a }} FROM src;
INSERT INTO look (note) SELECT a || '{{ ds }}' FROM src
-- right: dst(a? b? id?) look(note=src.a) <- src !

-- # psql's branches
\if :x
INSERT INTO dst TABLE look;
\if :y
\endif
INSERT INTO dst TABLE look;
\endif
INSERT INTO dst (a) SELECT a FROM src
-- right: dst(a=src.a) <- src !
