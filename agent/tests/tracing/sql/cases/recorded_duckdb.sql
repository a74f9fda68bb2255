CREATE TABLE src (id int, a text, b text);
CREATE TABLE look (id int, label text, note text);
CREATE TABLE dst (id int PRIMARY KEY, a text, b text);

-- # a file
INSERT INTO dst (a, b) SELECT f.a, g.b FROM 'a.csv' f, read_parquet('b') g
-- right: dst(a? b?)
