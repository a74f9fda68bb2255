CREATE TEMP TABLE scratch AS SELECT id, a, b FROM c_temp_table.src;
INSERT INTO c_temp_table.dst SELECT id, a, b FROM scratch;
