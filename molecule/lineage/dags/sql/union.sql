INSERT INTO c_union.dst SELECT id, a, b FROM c_union.src UNION ALL SELECT id, label, note FROM c_union.look;
