CREATE TABLE public.src (id integer ENCODE az64, a varchar(256), b super) DISTSTYLE KEY DISTKEY (id) SORTKEY (id);
CREATE TABLE public.dst (LIKE public.src);

-- # a lateral alias and LISTAGG
INSERT INTO dst SELECT datediff(day, a, getdate()) AS n, n + 1, listagg(b) WITHIN GROUP (ORDER BY id) FROM "SRC"
-- right: dst(a=src.a b=src.b id=src.a | src.id) <- src

-- # a temporary table
CREATE TABLE #t DISTKEY (id) AS SELECT * FROM src;
INSERT INTO dst SELECT * FROM #t
-- right: dst(a=src.a b=src.b id=src.id) <- src

-- # UNLOAD and COPY
UNLOAD ('SELECT a FROM src WHERE b = ''x''') TO 's3://b/k' IAM_ROLE 'r';
COPY dst (a) FROM 's3://b/k' IAM_ROLE 'r'
-- right: dst(a?) <- src
