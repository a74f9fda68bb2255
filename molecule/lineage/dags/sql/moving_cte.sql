WITH gone AS (DELETE FROM c_moving_cte.src RETURNING id, a, b) INSERT INTO c_moving_cte.dst SELECT id, a, b FROM gone;
