INSERT INTO c_two_statements.dst SELECT id, a, b FROM c_two_statements.src;
INSERT INTO c_two_statements.dst2 SELECT id, label AS a, note AS b FROM c_two_statements.look;
