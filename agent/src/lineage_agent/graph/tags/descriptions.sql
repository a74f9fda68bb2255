-- Marquez overwrites a description at each event that names its dataset, also with nothing. A trigger keeps ours.
CREATE SCHEMA IF NOT EXISTS lineage_tags;

-- Of a dataset or a column. `replaced` is the producer's, which comes back when the declaration goes.
CREATE TABLE IF NOT EXISTS lineage_tags.descriptions (uuid uuid PRIMARY KEY, declared text NOT NULL, replaced text);

CREATE OR REPLACE FUNCTION lineage_tags.keep_description() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.description := coalesce((SELECT declared FROM lineage_tags.descriptions WHERE uuid = NEW.uuid), NEW.description);
    RETURN NEW;
EXCEPTION WHEN undefined_table OR undefined_column THEN  -- a description must not cost an event
    RETURN NEW;
END $$;

DROP TRIGGER IF EXISTS lineage_tags ON datasets;
CREATE TRIGGER lineage_tags BEFORE UPDATE ON datasets FOR EACH ROW EXECUTE FUNCTION lineage_tags.keep_description();
DROP TRIGGER IF EXISTS lineage_tags ON dataset_fields;
CREATE TRIGGER lineage_tags BEFORE UPDATE ON dataset_fields
FOR EACH ROW EXECUTE FUNCTION lineage_tags.keep_description();
