-- Each case has a schema of its own, so that its edges cannot be another case's.
CREATE ROLE wordy LOGIN PASSWORD 'is_a_word' IN ROLE shop;
SET ROLE shop;

SELECT format('CREATE SCHEMA c_%1$s
    CREATE TABLE src (id int, a text, b text)
    CREATE TABLE look (id int, label text, note text)
    CREATE TABLE dst (id int, a text, b text)
    CREATE TABLE dst2 (id int, a text, b text)', name)
FROM regexp_split_to_table('bare_join_column bound_parameter changed column_list conn_search_path control cte_star
    failed hook killed long_sql m1 m2 m3 marked merge moving_cte password_is_a_word quoted secret_like_column
    set_search_path skipped star_subquery swap temp_table through_view two_statements union upper_case', '\s+') name
\gexec

SELECT format('CREATE TABLE %s.%s (id int, a text, b text)', schema, name)
FROM unnest('{public, c_set_search_path, c_conn_search_path}'::text[]) schema,
    unnest('{path_src, path_dst}'::text[]) name
\gexec

CREATE TABLE c_quoted."Sales" ("Id" int, "Amount" int);
CREATE TABLE c_quoted."Report" ("Id" int, "Amount" int);
CREATE TABLE c_quoted.sales (other int);
CREATE TABLE c_secret_like_column.keys (id int, token_count int, password_changed_at date);
CREATE TABLE c_secret_like_column.keys2 (LIKE c_secret_like_column.keys);
CREATE VIEW c_through_view.swapped AS SELECT id, b AS a, a AS b FROM c_through_view.src;
