CREATE TABLE src (id int, a text, b text);
CREATE TABLE look (id int, label text, note text);
CREATE TABLE dst (id int PRIMARY KEY, a text, b text);
CREATE TABLE doc (id int, j jsonb, tags text[], nums int[]);
CREATE TABLE "Sales" ("Id" int, "Amount" int);
CREATE TABLE sales (other int);
CREATE FUNCTION secret_rows() RETURNS SETOF src LANGUAGE sql AS 'SELECT * FROM src';
CREATE FUNCTION label_of(int) RETURNS text LANGUAGE sql AS $$ SELECT label FROM look WHERE id = $1; $$;

-- # a column list
INSERT INTO dst (id, a, b) SELECT id, b, a FROM src
-- right: dst(a=src.b b=src.a id=src.id) <- src

-- # position, not name
INSERT INTO dst SELECT id, b, a FROM src
-- right: dst(a=src.b b=src.a id=src.id) <- src

-- # fewer values than columns
INSERT INTO dst SELECT id, b FROM src
-- right: dst(a=src.b id=src.id) <- src

-- # constants and DEFAULT
INSERT INTO dst VALUES (1, DEFAULT, 'x'), (2, (SELECT max(a) FROM src), 'y')
-- right: dst(a=src.a b= id=) <- src

-- # stars
INSERT INTO dst SELECT q.* FROM (SELECT * FROM src) q, look
-- right: dst(a=src.a b=src.b id=src.id) <- look src

-- # TABLE
INSERT INTO dst TABLE src
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # letter case
INSERT INTO DST (ID) SELECT "Amount" + OTHER FROM "Sales", SALES
-- right: dst(id=Sales.Amount+sales.other) <- Sales sales

-- # a bare column of a join
INSERT INTO dst SELECT s.id, a, label FROM src s JOIN look l ON l.id = s.id
-- right: dst(a=src.a b=look.label id=src.id | look.id src.id) <- look src

-- # a schema before a column
INSERT INTO dst (id) SELECT public.src.id FROM src
-- right: dst(id=src.id) <- src

-- # USING puts its column first
CREATE TABLE t (x, y) AS SELECT * FROM (SELECT a, id FROM src) s JOIN (SELECT id FROM look) l USING (id)
-- right: t(x=src.id y=src.a | look.id src.id) <- look src

-- # RIGHT JOIN USING
INSERT INTO dst SELECT id FROM src RIGHT JOIN look USING (id)
-- right: dst(id=look.id | look.id src.id) <- look src

-- # NATURAL FULL JOIN
INSERT INTO dst SELECT id, a, note FROM src NATURAL FULL JOIN look
-- right: dst(a=src.a b=look.note id=look.id+src.id | look.id src.id) <- look src

-- # a comma binds less than JOIN
INSERT INTO dst (a) SELECT label FROM doc, src JOIN look USING (id)
-- right: dst(a=look.label | look.id src.id) <- doc look src

-- # a join in brackets
INSERT INTO dst SELECT j.id, j.note FROM (src JOIN look USING (id)) j
-- right: dst(a=look.note id=src.id | look.id src.id) <- look src

-- # nested joins
INSERT INTO dst (a) SELECT note FROM doc d JOIN src s JOIN look l ON a = label ON d.id = s.id
-- right: dst(a=look.note | doc.id look.label src.a src.id) <- doc look src

-- # a table's column aliases
INSERT INTO dst SELECT x, a, b FROM src s (x, b, a)
-- right: dst(a=src.b b=src.a id=src.id) <- src

-- # a CTE shadows a table
WITH src (id, a) AS (SELECT id, b FROM src) INSERT INTO dst SELECT id, a FROM src
-- right: dst(a=src.b id=src.id) <- src

-- # a CTE does not shadow the target
WITH dst AS (SELECT * FROM src) INSERT INTO dst SELECT * FROM dst
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # an unused CTE
WITH l AS (SELECT * FROM look WHERE id > 1) INSERT INTO dst SELECT * FROM src
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # a recursive CTE moves values
INSERT INTO dst WITH RECURSIVE r (n, x, y, z) AS (SELECT id, a, b, ''::text FROM src UNION ALL SELECT n + 1, z, x, y FROM r WHERE n < 3) SELECT n, x FROM r
-- right: dst(a=src.a+src.b id=src.id | src.id) <- src

-- # UNION ALL
INSERT INTO dst SELECT * FROM src UNION ALL SELECT * FROM look ORDER BY 1
-- right: dst(a=look.label+src.a b=look.note+src.b id=look.id+src.id | look.id src.id) <- look src

-- # EXCEPT
INSERT INTO dst SELECT id FROM src EXCEPT SELECT id FROM look INTERSECT SELECT id FROM doc
-- right: dst(id=src.id | doc.id look.id src.id) <- doc look src

-- # a correlated subquery
INSERT INTO dst SELECT id, (SELECT label FROM look WHERE note = b) FROM src
-- right: dst(a=look.label id=src.id | look.note src.b) <- look src

-- # the inner name wins
INSERT INTO dst SELECT (SELECT max(id) FROM look) FROM src
-- right: dst(id=look.id) <- look src

-- # EXISTS ignores its select list
INSERT INTO dst SELECT id FROM src WHERE EXISTS (SELECT note FROM look WHERE label = a)
-- right: dst(id=src.id | look.label src.a) <- look src

-- # a lateral subquery
INSERT INTO dst SELECT s.id, l.x FROM src s, LATERAL (SELECT a || label AS x FROM look) l
-- right: dst(a=look.label+src.a id=src.id) <- look src

-- # a plain subquery sees no sibling
INSERT INTO dst SELECT (SELECT x FROM look, (SELECT id AS x) q) FROM src
-- right: dst(id=src.id) <- look src

-- # unnest
INSERT INTO dst SELECT n, t, m FROM doc, unnest(tags, nums) WITH ORDINALITY u (t, m, n)
-- right: dst(a=doc.tags b=doc.nums id= | doc.nums doc.tags) <- doc

-- # unnest takes its alias's name
INSERT INTO dst (a) SELECT t FROM doc CROSS JOIN LATERAL unnest(tags) t
-- right: dst(a=doc.tags | doc.tags) <- doc

-- # JSON functions
INSERT INTO dst SELECT g, key, e ->> 'x' FROM doc, jsonb_each(j), jsonb_array_elements(j) e, generate_series(1, id) g
-- right: dst(a=doc.j b=doc.j id=doc.id | doc.id doc.j) <- doc

-- # a record's columns
INSERT INTO dst SELECT r.* FROM doc, jsonb_to_record(j) r (id int, a text)
-- right: dst(a=doc.j id=doc.j | doc.j) <- doc

-- # ROWS FROM
INSERT INTO dst SELECT x, y FROM doc, ROWS FROM (generate_series(1, id), unnest(tags)) r (x, y)
-- right: dst(a=doc.tags id=doc.id | doc.id doc.tags) <- doc

-- # an arrow is no lambda
INSERT INTO dst (a) SELECT jsonb_typeof(j -> 'x') FROM doc
-- right: dst(a=doc.j) <- doc

-- # a unit may be a column
INSERT INTO dst (a) SELECT date_trunc(a, b::date) FROM src
-- right: dst(a=src.a+src.b) <- src

-- # a named argument is no column
INSERT INTO dst (a, b) SELECT make_interval(days => id), make_interval(days := id) FROM src
-- right: dst(a=src.id b=src.id) <- src

-- # a user's table function
INSERT INTO dst SELECT s.id, f.a FROM src s, secret_rows() f
-- right: dst(a? id=src.id) <- src !

-- # a user's scalar function
INSERT INTO dst (a) SELECT label_of(id) FROM src
-- right: dst(a=src.id) <- src !

-- # a whole row
INSERT INTO dst (a, b) SELECT to_jsonb(s), (s).b FROM src s
-- right: dst(a=src.a+src.b+src.id b=src.b) <- src

-- # a row through a subquery
INSERT INTO dst SELECT (r).* FROM (SELECT s AS r FROM src s) q
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # CASE
INSERT INTO dst (a) SELECT CASE WHEN id > 1 THEN a END FROM src
-- right: dst(a=src.a+src.id) <- src

-- # count(*) and FILTER
INSERT INTO dst SELECT count(*) FILTER (WHERE id > 1), string_agg(a, ',' ORDER BY b) FROM src
-- right: dst(a=src.a id= | src.b src.id) <- src

-- # WITHIN GROUP
INSERT INTO dst SELECT 1, mode() WITHIN GROUP (ORDER BY a) FROM src
-- right: dst(a=src.a id=) <- src

-- # GROUP BY prefers a table's column
INSERT INTO dst (a) SELECT max(b) AS a FROM src GROUP BY a
-- right: dst(a=src.b | src.a) <- src

-- # ORDER BY prefers an alias
INSERT INTO dst (a) SELECT b AS a FROM src ORDER BY a
-- right: dst(a=src.b | src.b) <- src

-- # ordinals and ROLLUP
INSERT INTO dst (a, b) SELECT a, b AS x FROM src GROUP BY 1, ROLLUP (x) HAVING sum(id) > 1
-- right: dst(a=src.a b=src.b | src.a src.b src.id) <- src

-- # no lateral aliases
INSERT INTO dst (a, b) SELECT b AS a, a FROM src
-- right: dst(a=src.b b=src.a) <- src

-- # named windows
INSERT INTO dst SELECT rank() OVER v FROM src WINDOW w AS (PARTITION BY a), v AS (w ORDER BY b)
-- right: dst(id= | src.a src.b) <- src

-- # an unused window
INSERT INTO dst SELECT id FROM (SELECT id, rank() OVER (ORDER BY a) FROM src) q
-- right: dst(id=src.id) <- src

-- # DISTINCT ON
INSERT INTO dst SELECT DISTINCT ON (a) id FROM src
-- right: dst(id=src.id | src.a) <- src

-- # default names
CREATE TABLE t AS SELECT a::int, 1::int, upper(b), id + 1, CASE WHEN true THEN 1 END, trim(a), (SELECT note FROM look), now(), ARRAY[id], coalesce(a), current_date FROM src
-- right: t(?column?=src.id a=src.a array=src.id btrim=src.a case= coalesce=src.a current_date= int4= note=look.note now= upper=src.b) <- look src

-- # a long name is cut
CREATE TABLE t AS SELECT a AS xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxéz FROM src
-- right: t(xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx=src.a) <- src

-- # quotes and comments
INSERT /* ;
/* ' */ ;
*/ INTO dst SELECT id, $q$;'$q$ || a, E'\';%s' || b FROM src -- ;'
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # modulo
INSERT INTO dst SELECT id%s FROM (SELECT id, length(a) s FROM src) q
-- right: dst(id=src.a+src.id) <- src

-- # a keyword is no column
INSERT INTO dst (a, b) SELECT user, "user" FROM src AS s (id, "user")
-- right: dst(a= b=src.a) <- src

-- # a column called as a function
INSERT INTO dst (a) SELECT b(s) FROM src s
-- right: dst(a?) <- src

-- # an open slice
INSERT INTO dst (a) SELECT tags[:id] FROM doc
-- right: dst(a=doc.id+doc.tags) <- doc

-- # USING with an alias
INSERT INTO dst SELECT k.id FROM src JOIN look USING (id) AS k
-- right: dst(id=src.id | look.id src.id) <- look src

-- # ESCAPE
INSERT INTO dst (a) SELECT a LIKE 'x' ESCAPE b FROM src
-- right: dst(a=src.a+src.b) <- src

-- # keywords as aliases
CREATE TABLE t AS SELECT a AS from, b AS select, id value, a name, b key FROM src
-- right: t(from=src.a key=src.b name=src.a select=src.b value=src.id) <- src

-- # elements as targets
INSERT INTO doc (tags[1], tags[2], id) SELECT a, b, id FROM src
-- right: doc(id=src.id tags=src.a+src.b) <- src

-- # an element is set
UPDATE doc SET tags[id] = a FROM (SELECT a FROM src) s
-- right: doc(tags=doc.id+doc.tags+src.a) <- doc src

-- # ORDER BY a repeated column
INSERT INTO dst (a, b) SELECT b, b FROM src ORDER BY b
-- right: dst(a=src.b b=src.b | src.b) <- src

-- # JSON is built and taken apart
INSERT INTO dst (a, b) SELECT j ->> 'x', r ->> 'b' FROM (SELECT jsonb_build_object('x', a, 'y', b) j, to_jsonb(s) r FROM src s) q
-- right: dst(a=src.a b=src.b) <- src

-- # a row is cast to a type
INSERT INTO dst (a) SELECT (ROW (id, b, a)::src).a FROM src
-- right: dst(a?) <- src

-- # with RECURSIVE, a later CTE shadows a table
INSERT INTO dst (a) WITH RECURSIVE r (x) AS (SELECT label FROM look UNION ALL SELECT label FROM look, r), look AS (SELECT b AS label FROM src) SELECT x FROM r
-- right: dst(a=src.b) <- src
