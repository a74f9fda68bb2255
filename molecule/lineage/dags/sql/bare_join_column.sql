INSERT INTO c_bare_join_column.dst SELECT s.id, a, label AS b FROM c_bare_join_column.src s JOIN c_bare_join_column.look l ON l.id = s.id;
