MERGE INTO c_merge.dst d USING c_merge.src s ON d.id = s.id AND s.id IN (SELECT id FROM c_merge.look)
WHEN MATCHED THEN UPDATE SET a = s.a WHEN NOT MATCHED THEN INSERT (id, a, b) VALUES (s.id, s.a, s.b);
