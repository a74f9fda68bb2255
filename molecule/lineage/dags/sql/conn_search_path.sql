INSERT INTO path_dst SELECT id, a, b FROM path_src;
