"""PostgreSQL judges the tracer: it runs random scripts, and shows which outputs change with each source column.

A column is changed in two ways. Writing its zeros as 0.0 is a change that no filter, join, grouping or sort can see,
so the decimal place reaches exactly the columns that are computed from it. Giving it other numbers shows every column
that depends on it at all. ORACLE_SCRIPTS sets the number of scripts, and ORACLE_SEED the first seed.
"""

import os
import random
import re
from collections import Counter
from dataclasses import dataclass, field

import psycopg
import pytest
from psycopg.types.string import TextLoader

from agent.tests.tracing.oracle_scripts import SCHEMA, SOURCES, TARGETS, Script
from lineage_agent.tracing.sql import catalogs, ddl, show, tracer

FIRST = int(os.environ.get("ORACLE_SEED", 0))
SEEDS = range(FIRST, FIRST + int(os.environ.get("ORACLE_SCRIPTS", 150)))
TABLES = SOURCES | TARGETS
LOCKED = """SELECT (pg_identify_object('pg_class'::regclass, relation, 0)).identity FROM pg_locks
WHERE pid = pg_backend_pid() AND relation IS NOT NULL"""


def plain(*names):
    return ".".join(names).replace('"', "")


@dataclass
class Seen:
    """Edges, as (source column, target column)."""

    script: Script
    computed: set = field(default_factory=set)
    dependent: set = field(default_factory=set)


def fill(table, columns):
    rows = ", ".join(f"({', '.join(map(str, row))})" for row in zip(*columns.values(), strict=True))
    return f"DELETE FROM {table};" + (rows and f"INSERT INTO {table} VALUES {rows};")


def run(connection, script, change):
    """The values of each output column after the script, which is then undone."""
    reads = "".join(f"TABLE {output};" for output in script.outputs)
    cursor = connection.execute(f"{change}{script.sql}{reads}ROLLBACK TO filled")
    found = {}
    for index, output in enumerate(script.outputs, -1 - len(script.outputs)):
        rows = cursor.set_result(index).fetchall()
        for position, column in enumerate(cursor.description):
            found[plain(output, column.name)] = Counter(row[position] for row in rows)
    return found


def observe(connection, script):
    seen = Seen(script)
    with connection.transaction(force_rollback=True):
        connection.execute(script.sql)
        used = sorted(TABLES.keys() & {name for (name,) in connection.execute(LOCKED)})
    numbers = random.Random(script.sql)

    def compare(world, change):
        """Yields each edge along which a change arrives, with the values that arrive."""
        with connection.transaction(force_rollback=True):
            # A table that grew with dead rows would get another plan, which breaks ties in another way.
            connection.execute(f"TRUNCATE {', '.join(used)};" * bool(used) + "".join(map(fill, world, world.values())))
            connection.execute("SAVEPOINT filled")
            before = run(connection, script, "")
            for table, columns in world.items():
                for name, values in columns.items():
                    after = run(connection, script, fill(table, columns | {name: change(values)}))
                    for target in after:
                        if after[target] != before[target]:
                            yield (plain(table, name), target), after[target]

    # An upsert or a MERGE takes one branch if its target has the row, and another if not.
    for matched in (1, 0) if re.search("MERGE|CONFLICT", script.sql) else (1,):
        zeros = {table: dict.fromkeys(TABLES[table], [0] * (table in SOURCES or matched)) for table in used}
        marked = compare(zeros, lambda values: ["0.0"] * len(values))
        seen.computed |= {edge for edge, values in marked if any("." in str(value) for value in values)}
    world = {table: {name: numbers.sample(range(4), 3) for name in TABLES[table]} for table in used}
    seen.dependent = {edge for edge, _ in compare(world, lambda values: [(value + 1) % 4 for value in values])}
    # Equal rows that come to differ show what groups them. But MERGE refuses them, and each join multiplies them.
    if not re.search("MERGE|RECURSIVE", script.sql) and script.sql.count("JOIN") <= 3:
        equal = {table: dict.fromkeys(TABLES[table], [0, 0] if table in SOURCES else [0]) for table in used}
        seen.dependent |= {edge for edge, _ in compare(equal, lambda values: [*values[1:], 1])}
    return seen


def faults(seen, found):
    """`found` is what `lineage-agent sql --json` prints."""
    claimed = {(source, target) for target, sources in found["columns"].items() for source in sources}
    unexplained = {
        (source, target)
        for source, target in seen.dependent - seen.computed
        if source not in found["indirect"].get(target.rpartition(".")[0], ())
    }
    kinds = {"false": claimed - seen.computed, "missing": seen.computed - claimed, "missing indirect": unexplained}
    # The rows that a statement leaves alone carry each column of its target to itself.
    kinds = {kind: sorted(edge for edge in edges if edge[0] != edge[1]) for kind, edges in kinds.items()}
    read = {source.rpartition(".")[0] for source, _ in seen.computed | seen.dependent}
    kinds["missing input"] = sorted(read - {*found["inputs"], *found["outputs"]})
    kinds["wrong output"] = sorted(set(found["outputs"]) ^ set(map(plain, seen.script.outputs)))
    kinds["unresolved"] = found["unresolved"]
    return {kind: items for kind, items in kinds.items() if items}


@pytest.fixture(scope="module")
def connection(postgresql_socket):
    options = {"autocommit": True, "prepare_threshold": None, "options": "-c jit=off"}
    with psycopg.connect(host=postgresql_socket, user="postgres", **options) as opened:
        opened.adapters.register_loader("numeric", TextLoader)
        opened.execute(SCHEMA)
        yield opened


@pytest.fixture(scope="module")
def observed(connection):
    return {seed: observe(connection, Script(seed)) for seed in SEEDS}


def traced(sql, catalog):
    return show.as_json(tracer.trace(sql, "postgres", catalog))


@pytest.mark.parametrize("schema_from", ["database", "ddl"])
def test_the_tracer_finds_the_edges_that_postgresql_shows_and_no_other(connection, observed, schema_from):
    catalog = catalogs.Postgres(connection) if schema_from == "database" else ddl.catalog_of(SCHEMA, "postgres")
    wrong = [
        f"ORACLE_SEED={seed} ORACLE_SCRIPTS=1\n{seen.script.sql}{found}"
        for seed, seen in observed.items()
        if (found := faults(seen, traced(seen.script.sql, catalog)))
    ]
    assert not wrong, (
        f"{len(wrong)} of {len(observed)} scripts are traced wrongly. The shortest:\n{min(wrong, key=len)}"
    )


def test_a_stored_view_is_traced_down_to_the_columns_that_postgresql_shows(connection, observed):
    views = [(seen, view) for seen in observed.values() for view in seen.script.views]
    assert views
    for seen, view in views:
        with connection.transaction(force_rollback=True):
            connection.execute(seen.script.sql)
            for catalog in (catalogs.Postgres(connection), ddl.catalog_of(SCHEMA + seen.script.sql, "postgres")):
                found = traced(f"SELECT * FROM {view}", catalog)["views"]
                claimed = {(source, target) for target, sources in found.items() for source in sources}
                shown = {edge for edge in seen.computed if edge[1].startswith(plain(view, ""))}
                assert claimed == shown, seen.script.sql


def misreading(pattern, replacement):
    return lambda sql, catalog: traced(re.sub(pattern, replacement, sql), catalog)


def with_filters_as_edges(sql, catalog):
    found = traced(sql, catalog)
    for target, sources in found["columns"].items():
        sources += found["indirect"].get(target.rpartition(".")[0], [])
    return found


BROKEN = {
    "ignores column lists": ("false", misreading(r"(INSERT INTO \S+) \((?!\(|SELECT|WITH)[^)]*\)", r"\1")),
    "ignores the search path": ("false", misreading(r"SET search_path.*", "")),
    "ignores letter case": ("false", misreading(r'(raw\.)"Orders"', r"\1orders")),
    "takes EXCEPT for UNION": ("false", misreading("EXCEPT", "UNION")),
    "takes a filter for an edge": ("false", with_filters_as_edges),
    "takes UNION for EXCEPT": ("missing", misreading("UNION ALL \\(", "EXCEPT (")),
    "ignores a CASE's condition": ("missing", misreading(r"WHEN scale\([^()]*\)", "WHEN 0")),
    "ignores an upsert's update": ("missing", misreading("DO UPDATE.*;", "DO NOTHING;")),
    "ignores DISTINCT": ("missing indirect", misreading(r"DISTINCT( ON \([^)]*\))?", "")),
    "records no filter": ("missing indirect", lambda sql, catalog: traced(sql, catalog) | {"indirect": {}}),
}


@pytest.mark.parametrize("defect", BROKEN)
def test_a_broken_tracer_is_caught(connection, observed, defect):
    fault, broken = BROKEN[defect]
    catalog = catalogs.Postgres(connection)
    assert any(fault in faults(seen, broken(seen.script.sql, catalog)) for seen in observed.values())
