SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA monitoring;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE monitoring.lineage_health_checks (
    id uuid NOT NULL,
    checked_at timestamp with time zone NOT NULL,
    host text NOT NULL,
    round text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    subject text,
    dag text,
    status text NOT NULL,
    severity text NOT NULL,
    message text NOT NULL,
    "values" jsonb NOT NULL
);
CREATE TABLE monitoring.table_checks (
    id uuid NOT NULL,
    checked_at timestamp with time zone NOT NULL,
    host text NOT NULL,
    round text NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    subject text,
    dag text,
    status text NOT NULL,
    severity text NOT NULL,
    message text NOT NULL,
    "values" jsonb NOT NULL
);
INSERT INTO monitoring.lineage_health_checks VALUES ('710210a9-9b31-4762-813a-ff6818068c01', '2026-12-29 12:42:28.156617+00', 'one', 'pulse', 'scheduler', 'scheduler', NULL, NULL, 'breach', 'critical', 'Airflow''s scheduler does not answer, so no task starts. Read: journalctl -u airflow-scheduler', '{}');
INSERT INTO monitoring.lineage_health_checks VALUES ('2236380c-e5cd-4478-a8d2-8a26a47f6d1c', '2026-12-29 12:42:28.156709+00', 'one', 'pulse', 'store', 'store', NULL, NULL, 'ok', 'warning', 'The database takes the results.', '{}');
INSERT INTO monitoring.table_checks VALUES ('94adbeb6-656b-442a-8351-a9fa5649acea', '2026-12-29 12:42:28.200661+00', 'one', 'table', 'orders-fresh', 'freshness', 'raw.orders.ordered_at', 'hourly', 'breach', 'critical', 'The newest row is 180.0 minutes old, and the SLA is 90.', '{"newest": "2026-12-29T09:42:28.130764+00:00", "age_minutes": 180.001, "sla_minutes": 90}');
INSERT INTO monitoring.table_checks VALUES ('7c97ea10-422f-479c-aec1-39e86fe022ed', '2026-12-29 12:42:28.211782+00', 'one', 'table', 'orders-shape', 'schema-drift', 'raw.orders', 'hourly', 'ok', 'critical', 'The columns are now the baseline.', '{"hash": "fe887c595908efeaca91e8cd2df767ecd715f42bfbbe05168e9766283bd40f7d", "added": [], "removed": [], "retyped": [], "reordered": false, "baseline_hash": "fe887c595908efeaca91e8cd2df767ecd715f42bfbbe05168e9766283bd40f7d"}');
ALTER TABLE ONLY monitoring.lineage_health_checks
    ADD CONSTRAINT lineage_health_checks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY monitoring.table_checks
    ADD CONSTRAINT table_checks_pkey PRIMARY KEY (id);
CREATE INDEX lineage_health_checks_time ON monitoring.lineage_health_checks USING btree (checked_at);
CREATE INDEX table_checks_time ON monitoring.table_checks USING btree (checked_at);
