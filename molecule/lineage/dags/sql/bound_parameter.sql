INSERT INTO c_bound_parameter.dst SELECT id, a, b FROM c_bound_parameter.src WHERE id > %(low)s;
