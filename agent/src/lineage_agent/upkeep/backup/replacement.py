"""The SQL around a dump as it is loaded. It empties the dump's schemas, and keeps what is not the dump's to replace.

Other schemas stay, with whatever of theirs refers to a replaced object. So do owners and grants.
"""

import re

OURS = "nspname !~ '^pg_' AND nspname <> 'information_schema'"
_SCHEMA = re.compile(r"(?m)^-- Name: .*; Type: SCHEMA; .*\n--\n+CREATE SCHEMA (.+);$")
_ACL = re.compile(r"(?m)^-- Name: .*; Type: (?:DEFAULT )?ACL; .*\n--\n+((?:.+\n)+)")

# Every object of the other schemas, with the statement that makes it again. Where there is none, it must not go.
_OTHERS = f"""
CREATE TEMP VIEW others AS
WITH spaces AS (SELECT oid FROM pg_namespace WHERE {OURS} EXCEPT TABLE pg_temp.replaced),
  relations AS (SELECT oid AS id, oid::regclass::text AS name, relkind, reloptions, relispopulated
    FROM pg_class WHERE relnamespace IN (TABLE spaces)),
  found (catalog, id, part, statement) AS (
    SELECT 'pg_class', id, 0, CASE
      WHEN relkind IN ('v', 'm') THEN concat(
        'CREATE ', CASE relkind WHEN 'm' THEN 'MATERIALIZED ' END, 'VIEW ', name,
        ' WITH (' || array_to_string(reloptions, ', ') || ')', ' AS ', rtrim(pg_get_viewdef(id), ';'),
        CASE relkind WHEN 'm' THEN ' WITH NO DATA' END)
      WHEN relkind = 'i' THEN pg_get_indexdef(id) END
    FROM relations WHERE id NOT IN (SELECT conindid FROM pg_constraint WHERE contype IN ('p', 'u', 'x'))
    UNION ALL SELECT 'pg_class', id, attnum, NULL FROM relations JOIN pg_attribute ON attrelid = id
      WHERE relkind IN ('r', 'p', 'f', 'c') AND attnum > 0 AND NOT attisdropped
    UNION ALL SELECT 'pg_constraint', c.oid, 0,
        format('ALTER TABLE %s ADD CONSTRAINT %I %s', name, conname, pg_get_constraintdef(c.oid))
      FROM relations JOIN pg_constraint c ON conrelid = id WHERE conparentid = 0 AND conislocal AND contype <> 't'
    UNION ALL SELECT 'pg_constraint', oid, 0, NULL FROM pg_constraint
      WHERE contypid > 0 AND connamespace IN (TABLE spaces)
    UNION ALL SELECT 'pg_attrdef', d.oid, 0,
        format('ALTER TABLE ONLY %s ALTER %I SET DEFAULT %s', name, attname, pg_get_expr(adbin, id))
      FROM relations JOIN pg_attrdef d ON adrelid = id JOIN pg_attribute ON (attrelid, attnum) = (id, adnum)
    UNION ALL SELECT 'pg_trigger', t.oid, 0, CASE tgenabled WHEN 'O' THEN pg_get_triggerdef(t.oid) END
      FROM relations JOIN pg_trigger t ON tgrelid = id WHERE NOT tgisinternal
    UNION ALL SELECT 'pg_rewrite', w.oid, 0, pg_get_ruledef(w.oid)
      FROM relations JOIN pg_rewrite w ON ev_class = id WHERE rulename <> '_RETURN'
    UNION ALL SELECT 'pg_policy', p.oid, 0, NULL FROM relations JOIN pg_policy p ON polrelid = id
    UNION ALL SELECT 'pg_proc', oid, 0, CASE WHEN prokind <> 'a' THEN pg_get_functiondef(oid) END
      FROM pg_proc WHERE pronamespace IN (TABLE spaces)
    UNION ALL SELECT 'pg_type', oid, 0, NULL FROM pg_type WHERE typtype IN ('d', 'r') AND typnamespace IN (TABLE spaces)
  )
SELECT catalog, id, part, statement, o.type, o.identity, relispopulated AND relkind = 'm' AS filled,
  CASE part WHEN 0 THEN obj_description(id, catalog) END AS comment
FROM found LEFT JOIN relations USING (id), pg_identify_object(catalog::regclass, id, part) o;
CREATE TEMP TABLE others_before AS TABLE pg_temp.others;
"""

# Objects are known by name here, since the load gives them new ids.
_RIGHTS = f"""
CREATE TEMP VIEW owned (kind, name, part, owner, acl) AS
WITH spaces AS (SELECT oid FROM pg_namespace WHERE {OURS})
SELECT 'SCHEMA', oid::regnamespace::text, '', nspowner, coalesce(nspacl, acldefault('n', nspowner))
  FROM pg_namespace WHERE oid IN (TABLE spaces)
UNION ALL SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, oid::regclass::text, '', relowner,
    coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner))
  FROM pg_class WHERE relnamespace IN (TABLE spaces) AND relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
UNION ALL SELECT 'TABLE', oid::regclass::text, format('(%I)', attname), relowner, attacl
  FROM pg_class JOIN pg_attribute ON attrelid = oid
  WHERE relnamespace IN (TABLE spaces) AND attacl IS NOT NULL AND NOT attisdropped
UNION ALL SELECT 'ROUTINE', oid::regprocedure::text, '', proowner, coalesce(proacl, acldefault('f', proowner))
  FROM pg_proc WHERE pronamespace IN (TABLE spaces)
UNION ALL SELECT 'TYPE', oid::regtype::text, '', typowner, coalesce(typacl, acldefault('T', typowner))
  FROM pg_type WHERE typnamespace IN (TABLE spaces) AND typtype IN ('d', 'e');
CREATE TEMP VIEW granted AS
SELECT kind, name, part, privilege_type, is_grantable,
  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS grantee FROM pg_temp.owned, aclexplode(acl);
CREATE TEMP TABLE owned_before AS SELECT kind, name, owner FROM pg_temp.owned WHERE part = '';
CREATE TEMP TABLE granted_before AS TABLE pg_temp.granted;
"""

# A later migration adds tables that the dump does not name, so pg_restore --clean would leave them behind.
# The schemas themselves stay, with their grants and default privileges.
_EMPTY = """
DO $$ DECLARE step text; lost text; BEGIN
  FOREACH step IN ARRAY ARRAY(
    SELECT format('DROP %s IF EXISTS %s CASCADE', replace(replace(o.type, 'composite ', ''), ' object', ''), o.identity)
    FROM pg_depend d, pg_identify_object(d.classid, d.objid, 0) o
    WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid IN (TABLE pg_temp.replaced) AND d.deptype = 'n'
      AND o.type <> 'extension'
      AND (d.classid, d.objid) NOT IN (
        SELECT classid, objid FROM pg_depend WHERE deptype IN ('e', 'i') AND objsubid = 0)
    UNION ALL
    SELECT format('ALTER SCHEMA %s OWNER TO %I', oid::regnamespace, current_setting('lineage.owner'))
    FROM pg_temp.replaced WHERE NOT has_schema_privilege(current_setting('lineage.owner'), oid, 'CREATE')
  ) LOOP EXECUTE step; END LOOP;
  CREATE TEMP TABLE gone AS SELECT * FROM pg_temp.others_before
    WHERE (catalog, id, part) NOT IN (SELECT catalog, id, part FROM pg_temp.others);
  SELECT string_agg(type || ' ' || identity, ', ') INTO lost FROM pg_temp.gone WHERE statement IS NULL;
  IF lost IS NOT NULL THEN
    RAISE 'These are not in the dump, and would be lost with what they depend on: %. Detach or drop them first.', lost;
  END IF;
END $$;
"""

# They may depend on each other, so each is tried until a whole round makes none.
_REMAKE = """
DO $$ DECLARE item record; made bool := true; failure text; BEGIN
  CREATE TEMP TABLE missing AS TABLE pg_temp.gone;
  CREATE TEMP TABLE remade (position serial, identity text);
  WHILE made LOOP
    made := false; failure := NULL;
    FOR item IN SELECT * FROM pg_temp.missing ORDER BY id LOOP
      BEGIN
        BEGIN
          EXECUTE item.statement;
        EXCEPTION WHEN foreign_key_violation THEN  -- rows that refer to what came after the dump stay
          EXECUTE item.statement || ' NOT VALID';
        END;
        IF item.comment IS NOT NULL AND item.catalog IN ('pg_class', 'pg_proc') THEN
          EXECUTE format('COMMENT ON %s %s IS %L', item.type, item.identity, item.comment);
        END IF;
        IF item.filled THEN INSERT INTO pg_temp.remade (identity) VALUES (item.identity); END IF;
        DELETE FROM pg_temp.missing WHERE (catalog, id) = (item.catalog, item.id);
        made := true;
      EXCEPTION WHEN OTHERS THEN
        failure := coalesce(failure, format('%s %s does not fit the dump (%s)', item.type, item.identity, SQLERRM));
      END;
    END LOOP;
  END LOOP;
  IF failure IS NOT NULL THEN RAISE 'The %. Change or drop it first.', failure; END IF;
END $$;
"""

_REGRANT = """
DO $$ DECLARE wanted text; step text; BEGIN
  -- A table's own sequences follow it to its owner.
  FOREACH wanted IN ARRAY ARRAY['SCHEMA', 'TABLE', 'SEQUENCE', 'ROUTINE', 'TYPE'] LOOP
    FOREACH step IN ARRAY ARRAY(
      SELECT format('ALTER %s %s OWNER TO %s', kind, name, b.owner::regrole)
      FROM pg_temp.owned_before b JOIN pg_temp.owned o USING (kind, name)
      WHERE kind = wanted AND part = '' AND o.owner <> b.owner
    ) LOOP EXECUTE step; END LOOP;
  END LOOP;
  -- Default privileges may have given a table what had been revoked from it.
  FOREACH step IN ARRAY ARRAY(
    SELECT format('REVOKE %s %s ON %s %s FROM %s', privilege_type, part, kind, name, grantee)
    FROM (TABLE pg_temp.granted EXCEPT TABLE pg_temp.granted_before) g JOIN pg_temp.owned_before USING (kind, name)
  ) LOOP EXECUTE step; END LOOP;
  FOREACH step IN ARRAY ARRAY(
    SELECT format('GRANT %s %s ON %s %s TO %s', privilege_type, g.part, kind, name, grantee)
      || CASE WHEN is_grantable THEN ' WITH GRANT OPTION' ELSE '' END
    FROM (TABLE pg_temp.granted_before EXCEPT TABLE pg_temp.granted) g JOIN pg_temp.owned o USING (kind, name)
    WHERE o.part = ''
  ) LOOP BEGIN EXECUTE step; EXCEPTION WHEN undefined_column THEN NULL; END; END LOOP;
  -- Only now, since a refresh runs with the rights of the view's owner.
  FOREACH step IN ARRAY ARRAY(SELECT identity FROM pg_temp.remade ORDER BY position) LOOP
    EXECUTE 'REFRESH MATERIALIZED VIEW ' || step;
  END LOOP;
END $$;
"""

# Only into a database that was empty. A role that this server lacks is left out.
_GRANT_AS_DUMPED = """
DO $$ DECLARE step text; BEGIN
  IF NOT EXISTS (TABLE pg_temp.occupied) THEN
    FOREACH step IN ARRAY ARRAY(SELECT statement FROM pg_temp.dumped_grants ORDER BY position) LOOP
      BEGIN EXECUTE step; EXCEPTION WHEN undefined_object OR insufficient_privilege THEN NULL; END;
    END LOOP;
  END IF;
END $$;
"""
_SETTINGS = "SET client_min_messages = error; SET search_path = pg_catalog, pg_temp; SET lock_timeout = '2min';"


def before(definitions: str, owner: str) -> str:
    """``definitions`` is the dump as SQL, without its data."""
    schemas = ["public", *_SCHEMA.findall(definitions)]
    return f"""{_SETTINGS} SET lineage.owner = {_literal(owner)};
        CREATE TEMP TABLE replaced AS SELECT to_regnamespace(name)::oid AS oid
          FROM unnest({_array(schemas)}) name WHERE to_regnamespace(name) IS NOT NULL;
        CREATE TEMP TABLE occupied AS
          SELECT FROM pg_class WHERE relnamespace IN (TABLE pg_temp.replaced) AND relkind IN ('r', 'p');
        {_OTHERS} {_RIGHTS} {_EMPTY} SET ROLE {_literal(owner)};
    """


def after(definitions: str, owner: str) -> str:
    lines = [line for block in _ACL.findall(definitions) for line in block.splitlines()]
    grants = [line for line in lines if line.startswith(("GRANT ", "REVOKE ", "ALTER DEFAULT PRIVILEGES "))]
    return f"""
        RESET ROLE; {_SETTINGS} SET row_security = on;
        CREATE TEMP TABLE dumped_grants (statement, position) AS SELECT * FROM unnest({_array(grants)}) WITH ORDINALITY;
        {_REMAKE} {_REGRANT} {_GRANT_AS_DUMPED} SET ROLE {_literal(owner)}; ANALYZE;
    """


def _literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def _array(texts: list[str]) -> str:
    return f"ARRAY[{', '.join(map(_literal, texts))}]::text[]"
