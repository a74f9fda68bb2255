INSERT INTO c_password_is_a_word.dst SELECT id, a, b FROM c_password_is_a_word.src;
