create or replace TABLE SHOP.PUBLIC.SRC (ID NUMBER(38,0), A VARCHAR(16777216), B VARIANT, "low" TEXT);
create or replace TRANSIENT TABLE SHOP.PUBLIC.DST cluster by (ID) (ID NUMBER(38,0) autoincrement, A VARCHAR, B VARCHAR);
create or replace TABLE SHOP.RAW.SRC (C VARCHAR);
USE DATABASE SHOP;

-- # letter case
insert into dst (a, b) select "low", low from src
-- right: DST(A=SRC.low B?) <- SRC

-- # FLATTEN
INSERT INTO dst SELECT f.seq, f.value:x::text, b:y[0] FROM src, LATERAL FLATTEN(input => b) f
-- right: DST(A=SRC.B B=SRC.B ID= | SRC.B) <- SRC

-- # a unit is no column
INSERT OVERWRITE INTO dst (a) SELECT dateadd(day, id, a) FROM src
-- right: DST(A=SRC.A+SRC.ID) <- SRC

-- # EXCLUDE and a lateral alias
CREATE TABLE t AS SELECT * EXCLUDE (b, "low", id), id AS n, n + 1 AS m FROM src
-- right: T(A=SRC.A M=SRC.ID N=SRC.ID) <- SRC

-- # USE SCHEMA
USE SCHEMA raw;
INSERT INTO shop..dst (a) SELECT * FROM src
-- right: DST(A=RAW.SRC.C) <- RAW.SRC

-- # INSERT ALL
INSERT ALL WHEN id > 1 THEN INTO dst (a) VALUES (b) ELSE INTO raw.src VALUES (a) SELECT * FROM src
-- right: DST(A=SRC.B | SRC.ID) RAW.SRC(C=SRC.A | SRC.ID) <- SRC

-- # CLONE and SWAP
CREATE TABLE n CLONE raw.src;
ALTER TABLE n SWAP WITH dst;
DROP TABLE n
-- right: DST(C=RAW.SRC.C) <- RAW.SRC

-- # COPY from a stage
COPY INTO raw.src FROM @stage/x FILE_FORMAT = (TYPE = CSV)
-- right: RAW.SRC(C?)

-- # COPY to a stage
COPY INTO @stage FROM raw.src HEADER = TRUE
-- right: <- RAW.SRC

-- # fewer values are an error
INSERT INTO dst SELECT id, a FROM src
-- right: DST(A? B? ID?) <- SRC

-- # a temporary table has a schema
CREATE TEMPORARY TABLE src AS SELECT c AS a FROM raw.src;
INSERT INTO dst (a) SELECT a FROM shop.public.src
-- right: DST(A=RAW.SRC.C) <- RAW.SRC

-- # a column's number
INSERT INTO dst (a) SELECT $2 FROM src
-- right: DST(A?) <- SRC
