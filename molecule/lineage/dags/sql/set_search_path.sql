SET search_path TO c_set_search_path;
INSERT INTO path_dst SELECT id, a, b FROM path_src;
