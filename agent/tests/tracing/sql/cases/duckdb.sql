CREATE TABLE src (id int, a text, b text);
CREATE TABLE look (id int, label text, note text);
CREATE TABLE dst (id int PRIMARY KEY, a text, b text);
CREATE TABLE gen (a text, u text GENERATED ALWAYS AS (upper(a)), b text DEFAULT 'x');
CREATE TABLE doc (s STRUCT(x text, y text), l int[]);
CREATE SCHEMA other;
CREATE TABLE other.src (id int, c text);

-- # letter case
INSERT INTO "DST" (A) SELECT "B" FROM Src
-- right: dst(a=src.b) <- src

-- # a star's modifiers
CREATE TABLE t AS SELECT * EXCLUDE (id) REPLACE (b || id AS a) RENAME (b AS c) FROM src
-- right: t(a=src.b+src.id c=src.b) <- src

-- # a qualified EXCLUDE
CREATE TABLE t AS SELECT * EXCLUDE (s.id, a, b, note) FROM src s, look
-- right: t(id=look.id label=look.label) <- look src

-- # repeated names
CREATE TABLE t AS SELECT s.id, l.id FROM src s, look l
-- right: t(id=src.id id_1=look.id) <- look src

-- # USING keeps the left's order
CREATE TABLE t (x, y) AS SELECT * FROM (SELECT a, id FROM src) s JOIN (SELECT id FROM look) l USING (id)
-- right: t(x=src.a y=src.id | look.id src.id) <- look src

-- # BY NAME
INSERT INTO dst BY NAME SELECT b, id FROM src UNION ALL BY NAME SELECT id, note AS a FROM look
-- right: dst(a=look.note b=src.b id=look.id+src.id) <- look src

-- # lateral aliases
INSERT INTO dst SELECT id + 1 AS n, n || a AS b, b FROM src WHERE n > 1
-- right: dst(a=src.a+src.id b=src.b id=src.id | src.id) <- src

-- # FROM first, and QUALIFY
INSERT OR REPLACE INTO dst FROM src QUALIFY row_number() OVER (PARTITION BY a) = 1
-- right: dst(a=src.a b=src.b id=src.id | src.a) <- src

-- # GROUP BY ALL
INSERT INTO dst SELECT sum(id), a, b FROM src GROUP BY ALL
-- right: dst(a=src.a b=src.b id=src.id | src.a src.b) <- src

-- # a semi join
INSERT INTO dst SELECT * FROM src SEMI JOIN look ON a = label
-- right: dst(a=src.a b=src.b id=src.id | look.label src.a) <- look src

-- # a generated column has no position
INSERT INTO gen SELECT a, b FROM src
-- right: gen(a=src.a b=src.b u=src.a) <- src

-- # a struct's member
INSERT INTO dst (a, b) SELECT p.x, s.y FROM (SELECT {'x': a, 'y': b} AS p FROM src), doc
-- right: dst(a=src.a b=doc.s) <- doc src

-- # a member in brackets
INSERT INTO dst (a) SELECT p['y'] FROM (SELECT struct_pack(x := a, y := b) AS p FROM src)
-- right: dst(a=src.b) <- src

-- # lambdas
INSERT INTO dst (a, b) SELECT list_transform(l, lambda a: a + id), [b + 1 FOR b IN l] FROM doc, src
-- right: dst(a=doc.l+src.id b=doc.l) <- doc src

-- # a call with a dot
INSERT INTO dst (a, b) SELECT b.lower(), src.a.upper().trim() FROM src
-- right: dst(a=src.b b=src.a) <- src

-- # COLUMNS
INSERT INTO dst SELECT id, COLUMNS('^[ab]') FROM src
-- right: dst(a? b? id=src.id) <- src

-- # a struct is spread
INSERT INTO dst (a, b, id) SELECT unnest(s), 1 FROM doc
-- right: dst(a? b? id?) <- doc

-- # UNPIVOT
INSERT INTO dst FROM src UNPIVOT (v FOR n IN (a, b))
-- right: dst(a= b=src.a+src.b id=src.id) <- src

-- # PIVOT
CREATE TABLE t AS FROM src PIVOT (max(b) FOR a IN ('x', 'y' AS z))
-- right: t(id=src.id x=src.b z=src.b | src.a src.id) <- src

-- # MERGE by position
MERGE INTO dst USING look USING (id) WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT
-- right: dst(a=look.label b=look.note id=look.id | dst.id look.id) <- look

-- # USE
USE other;
CREATE OR REPLACE TABLE t AS SELECT c FROM src
-- right: other.t(c=other.src.c) <- other.src

-- # a temporary table
CREATE TEMP TABLE t AS SELECT id, a || b, b FROM src;
INSERT INTO dst FROM t
-- right: dst(a=src.a+src.b b=src.b id=src.id) <- src

-- # a column without a name
CREATE TABLE t AS SELECT a, id + 1 FROM src
-- before: t(a=src.a) <- src !
-- after: t((id + 1)=src.id a=src.a) <- src

-- # arg_max
CREATE TABLE t AS SELECT arg_max(a, b) x, quantile_cont(id, 0.5) y FROM src GROUP BY ALL
-- right: t(x=src.a+src.b y=src.id) <- src

-- # an arrow in a call
INSERT INTO dst BY POSITION SELECT id, upper(a -> 'x') , b FROM src
-- right: dst(a=src.a b=src.b id=src.id) <- src
