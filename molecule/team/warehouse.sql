CREATE SCHEMA IF NOT EXISTS landing;
CREATE SCHEMA IF NOT EXISTS raw;
CREATE TABLE IF NOT EXISTS landing.orders AS
SELECT id, id % 3 AS customer_id, id * 2.5 AS amount, date '2026-01-01' + id AS placed_at
FROM generate_series(1, 12) AS id;
CREATE TABLE IF NOT EXISTS raw.orders (id int, customer_id int, amount numeric, placed_at date);
