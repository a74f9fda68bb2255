CREATE TABLE c_swap.fresh AS SELECT id, b AS a, a AS b FROM c_swap.src;
DROP TABLE c_swap.dst;
ALTER TABLE c_swap.fresh RENAME TO dst;
