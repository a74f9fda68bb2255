CREATE TABLE hive.shop.src (id bigint, a varchar, m map(varchar, varchar), r row(x int, y int)) WITH (format = 'ORC');
CREATE TABLE hive.shop.dst (id bigint, a varchar, b varchar);
USE hive.shop;

-- # UNNEST of a map
INSERT INTO dst SELECT r.x, k, v FROM "SRC" CROSS JOIN UNNEST(m) AS u (k, v)
-- right: dst(a=src.m b=src.m id=src.r | src.m) <- src

-- # a lambda
INSERT INTO dst (a) SELECT map_filter(m, (id, a) -> id = a) FROM src
-- right: dst(a=src.m) <- src

-- # another catalog
CREATE TABLE ice.shop.src WITH (format = 'ORC') AS SELECT a FROM src
-- right: ice.src(a=hive.src.a) <- hive.src
