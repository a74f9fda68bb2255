INSERT INTO c_column_list.dst (id, a, b) SELECT id, b, a FROM c_column_list.src;
