INSERT INTO c_cte_star.dst WITH one AS (SELECT * FROM c_cte_star.src) SELECT id, a, b FROM one;
