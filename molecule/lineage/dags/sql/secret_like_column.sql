INSERT INTO c_secret_like_column.keys2 SELECT id, token_count, password_changed_at FROM c_secret_like_column.keys;
