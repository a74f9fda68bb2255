DELETE FROM {{ params.raw }};
INSERT INTO {{ params.raw }} (id, customer_id, amount, placed_at)
SELECT id, customer_id, amount, placed_at FROM {{ params.landing }};
