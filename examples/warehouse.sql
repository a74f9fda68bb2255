-- The shop's warehouse. A table gets its rows as it is created, so running this again changes no data.
CREATE SCHEMA IF NOT EXISTS raw;
CREATE SCHEMA IF NOT EXISTS staging;
CREATE SCHEMA IF NOT EXISTS analytics;
CREATE SCHEMA IF NOT EXISTS data_quality;

-- A number from 0 to size - 1. Unlike random(), it is the same on every server.
CREATE FUNCTION pg_temp.pick(what text, n integer, size integer) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT ('x' || left(md5(what || n), 7))::bit(28)::integer % size $$;

-- The raw tables have no constraints, as a landing zone has none. The quality checks stand in for them.
CREATE TABLE IF NOT EXISTS raw.customers AS
SELECT
    id,
    first_name,
    last_name,
    CASE WHEN id % 50 <> 0 THEN lower(first_name || '.' || last_name) || id || '@example.com' END AS email,
    (ARRAY['BR', 'DE', 'IN', 'JP', 'KE', 'US'])[1 + pg_temp.pick('country', id, 6)] AS country,
    now() - make_interval(days => 100 + pg_temp.pick('joined', id, 600)) AS created_at
FROM
    generate_series(1, 200) AS id,
    LATERAL (SELECT
        (ARRAY['Amara', 'Bruno', 'Chen', 'Dana', 'Emre', 'Freya', 'Gita', 'Hugo', 'Inês', 'Jun'])
            [1 + pg_temp.pick('first', id, 10)] AS first_name,
        (ARRAY['Alder', 'Birch', 'Cedar', 'Elm', 'Hazel', 'Larch', 'Maple', 'Rowan'])
            [1 + pg_temp.pick('last', id, 8)] AS last_name
    ) AS names;

-- Customers 1 to 4 have one order each, on the edges of the segments. Those above 190 have none.
CREATE TABLE IF NOT EXISTS raw.orders AS
SELECT
    id,
    CASE WHEN id <= 4 THEN id ELSE 5 + pg_temp.pick('customer', id, 186) END AS customer_id,
    coalesce((ARRAY[500, 500.01, 1000, 1000.01])[id], 5 + pg_temp.pick('total', id, 14000) / 100.0)::numeric(12, 2)
        AS total,
    now() - make_interval(mins => (2000 - id) * 43 + pg_temp.pick('minute', id, 43)) AS ordered_at
FROM generate_series(1, 2000) AS id;

CREATE TABLE IF NOT EXISTS raw.page_views (
    customer_id integer,
    page text,
    viewed_at timestamptz
);

CREATE TABLE IF NOT EXISTS staging.customer_metrics (
    customer_id integer PRIMARY KEY,
    order_count integer NOT NULL,
    total_spent numeric(14, 2),
    average_order numeric(14, 2),
    last_order_date date
);

CREATE TABLE IF NOT EXISTS analytics.customer_segments (
    customer_id integer PRIMARY KEY,
    total_spent numeric(14, 2),
    segment text NOT NULL
);

CREATE TABLE IF NOT EXISTS analytics.customer_summary (
    customer_id integer PRIMARY KEY,
    full_name text,
    total_orders integer NOT NULL,
    total_spent numeric(14, 2) NOT NULL,
    last_order_date date
);

CREATE TABLE IF NOT EXISTS analytics.hourly_traffic (
    hour timestamptz,
    page text,
    views integer NOT NULL,
    last_view_at timestamptz NOT NULL,
    PRIMARY KEY (hour, page)
);

CREATE TABLE IF NOT EXISTS data_quality.check_results (
    checked_at timestamptz NOT NULL,
    run_id text NOT NULL,
    dataset text NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    column_name text,
    value numeric,
    passed boolean
);
