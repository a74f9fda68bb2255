INSERT INTO c_star_subquery.dst SELECT * FROM (SELECT id, a, b FROM c_star_subquery.src) q;
