CREATE TABLE `my-project.shop.src` (id INT64, a STRING, items ARRAY<STRUCT<sku STRING, n ARRAY<INT64>>>) PARTITION BY x OPTIONS (description = "it's");
CREATE TABLE `my-project`.shop.dst (id INT64, a STRING, b STRING);

-- # EXCEPT and REPLACE
CREATE OR REPLACE TABLE my-project.shop.t AS SELECT * EXCEPT (items) REPLACE (id AS A) FROM shop.src
-- right: t(A=src.id id=src.id) <- src

-- # tables tell case apart
INSERT shop.dst (A) SELECT a FROM shop.SRC
-- right: dst(a?) <- SRC !

-- # UNNEST
INSERT INTO shop.dst SELECT o, i.sku, A FROM shop.src, UNNEST(items) i WITH OFFSET o
-- right: dst(a=src.items b=src.a id= | src.items) <- src

-- # an array as a table
INSERT INTO shop.dst (a) SELECT i.sku FROM shop.src s, s.items i
-- right: dst(a=src.items | src.items) <- src

-- # the latest row
INSERT INTO shop.dst (a) SELECT r.a FROM (SELECT ARRAY_AGG(s LIMIT 1)[OFFSET(0)] r FROM shop.src s)
-- right: dst(a=src.a) <- src

-- # MERGE
MERGE shop.dst d USING (SELECT id, a, @p FROM shop.src) s ON FALSE WHEN NOT MATCHED THEN INSERT ROW
-- right: dst(a=src.a b= id=src.id) <- src

-- # a branch may not run
IF x THEN SELECT 1;
IF y THEN SELECT 2;
END IF;
INSERT shop.dst (b) SELECT a FROM shop.src;
END IF;
INSERT shop.dst (a) SELECT a FROM shop.src
-- right: dst(a=src.a) <- src !

-- # a handler may not run
BEGIN INSERT shop.dst (a) SELECT a FROM shop.src;
EXCEPTION WHEN ERROR THEN SELECT 1;
INSERT shop.dst (b) SELECT a FROM shop.src;
END;
INSERT shop.dst (id) VALUES (1)
-- right: dst(a=src.a id=) <- src !

-- # a typed struct
INSERT shop.dst (a) SELECT s.x FROM (SELECT STRUCT<x STRING, y INT64>(a, 1 + id) s FROM shop.src)
-- right: dst(a=src.a) <- src
