"""Runs projects' SQL on empty tables in PostgreSQL 15, and judges each statement's column lineage.

Each folder is a project, and gets a scratch database. Its .sql files run in the order of their names, in one session.
A statement counts if PostgreSQL accepts it, it uses no temporary table, and it has an edge, be it only a false one
of the tracer's.
"""

import argparse
import json
import re
import subprocess
import tempfile
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.sql_accuracy import query_tree
from lineage_agent.tracing.sql import catalogs, show, tracer

Edges = set[tuple[str, str]]
Connection = psycopg.Connection[Any]

COMMENT = r"--[^\n]*|/\*.*?\*/"
PIECE = re.compile(rf"""{COMMENT}|\b[Ee]'(?:\\.|[^'\\])*'|'[^']*'|"[^"]*"|(\$\w*\$).*?\1|;""", re.DOTALL)
LEAD = re.compile(rf"(?:\s|{COMMENT})*+", re.DOTALL)
WRITES = re.compile(r"(INSERT|UPDATE|MERGE|WITH)\b", re.IGNORECASE)
DEFINES = re.compile(r"(CREATE|ALTER|DROP|SET)\b", re.IGNORECASE)
CREATES = re.compile(
    r"CREATE\s+(?:OR\s+REPLACE\s+|UNLOGGED\s+|MATERIALIZED\s+)?(?:TABLE|VIEW)\s+(?:IF\s+NOT\s+EXISTS\s+)?"
    r"""((?:"[^"]*"|[\w.])++)\s*(?:(?:WITH\s*)?\([^()]*\)\s*)*AS\b(.*?)(?:WITH\s+(?:NO\s+)?DATA\s*)?$""",
    re.IGNORECASE | re.DOTALL,
)
COLUMNS = """SELECT attrelid::int, attnum, concat_ws('.', nspname, relname, attname) FROM pg_attribute
JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace
WHERE attrelid = ANY(%s::oid[]) AND NOT attisdropped"""
VERDICTS = ["right", "unresolved", "missing", "false"]


@dataclass
class Case:
    """`allowed` also has the edges from columns that only partition, order or filter within a column's expression."""

    place: str
    sql: str
    schema: str
    truth: Edges
    allowed: Edges
    answers: dict[str, Any] = field(default_factory=dict)


def statements(text: str) -> Iterator[str]:
    ends = [piece.start() for piece in PIECE.finditer(text) if piece[0] == ";"]
    for start, end in zip([-1, *ends], [*ends, len(text)], strict=True):
        if statement := LEAD.sub("", text[start + 1 : end], count=1):
            yield statement


def one(connection: Connection, query: str, *values: object) -> Any:
    return connection.execute(query, values).fetchall()[0][0]


def accepts(connection: Connection, sql: str) -> bool:
    try:
        connection.execute(sql)
    except psycopg.Error:
        return False
    return True


def true_edges(connection: Connection, query: str, created: int) -> list[Edges]:
    """PostgreSQL stores the body of such a function as a tree, with every name resolved."""
    if not accepts(connection, f"CREATE FUNCTION pg_temp.probe() RETURNS void BEGIN ATOMIC {query}\n; END"):
        return []
    stored = one(connection, "SELECT prosqlbody FROM pg_proc WHERE oid = 'pg_temp.probe'::regproc")
    connection.execute("DROP FUNCTION pg_temp.probe")
    tree = query_tree.parse(stored)[0][0]
    found = [set(query_tree.edges(tree, loose, created)) for loose in (False, True)]
    names: dict[query_tree.Cell, list[str]] = {}
    for table, number, name in connection.execute(COLUMNS, [[str(created), *re.findall(r":relid (\d+)", stored)]]):
        names[table, number] = [name]
        if number > 0:
            names.setdefault((table, 0), []).append(name)
    if any(name.startswith("pg_temp") for name, *_ in names.values()):
        return []
    return [{(name, names[target][0]) for source, target in edges for name in names[source]} for edges in found]


def cases(connection: Connection, folder: Path) -> Iterator[Case]:
    seen = set()
    for file in sorted(folder.glob("*.sql")):
        for sql in statements(file.read_text("utf-8-sig", "replace")):
            creates = CREATES.match(sql)
            if sql in seen or not (creates or WRITES.match(sql)):
                if DEFINES.match(sql):
                    accepts(connection, sql)
                continue
            seen.add(sql)
            ours = show.as_json(tracer.trace(sql, "postgres", catalogs.Postgres(connection)))
            if creates and not accepts(connection, sql):
                continue
            created = one(connection, "SELECT %s::regclass::int", creates[1]) if creates else 0
            if edges := true_edges(connection, creates[2] if creates else sql, created):
                schema = one(connection, "SELECT current_schema")
                yield Case(f"{folder.name}/{file.name}", sql, schema, edges[0], edges[1], {"tracer": ours})


def project(url: str, folder: Path) -> list[Case]:
    name = f"sql_accuracy_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE template0")
        try:
            with psycopg.connect(url, dbname=name, autocommit=True, prepare_threshold=None) as connection:
                return list(cases(connection, folder))
        finally:
            server.execute(f"DROP DATABASE {name}")


def ask_provider(python: str, found: list[Case]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cases.json")
        file.write_text(json.dumps([[case.sql, case.schema] for case in found]))
        subprocess.run([python, Path(__file__).with_name("provider.py"), file], check=True)
        for case, answer in zip(found, json.loads(file.read_text()), strict=True):
            case.answers["provider"] = answer


def judge(case: Case, side: str) -> tuple[Counter[str], Edges, Edges]:
    """The counts, the false edges and the missing ones. The provider is forgiven its letter case."""
    answer = case.answers[side]
    claimed = {(source, target) for target, sources in answer["columns"].items() for source in sources}
    if side == "provider":
        spelling = {(source.lower(), target.lower()): (source, target) for source, target in case.allowed}
        claimed = {spelling.get((source.lower(), target.lower()), (source, target)) for source, target in claimed}
    false, missing = claimed - case.truth, case.truth - claimed
    named = {edge for edge in missing if answer["unresolved"] and edge[1] not in answer["columns"]}
    verdict = "false" if false else "missing" if missing - named else "unresolved" if answer["unresolved"] else "right"
    counts = Counter({"statements": 1, verdict: 1, "plainly false": int(bool(claimed - case.allowed))})
    counts.update({"edges": len(case.truth), "edges right": len(claimed & case.truth), "edges unresolved": len(named)})
    counts.update({"edges missing": len(missing - named), "edges false": len(false)})
    return counts, false, missing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--db", required=True, help="a scratch server: the projects' SQL runs on it")
    parser.add_argument("--airflow-python", required=True, help="a Python that has the OpenLineage provider")
    parser.add_argument("--faults", type=Path, help="a file for the statements that the tracer did not get right")
    options = parser.parse_args()
    found = [case for folder in options.folders for case in project(options.db, folder)]
    ask_provider(options.airflow_python, found)
    rows: dict[tuple[str, str], Counter[str]] = {}
    faults = []
    for case in found:
        judged = {side: judge(case, side) for side in case.answers}
        if not case.truth and not judged["tracer"][1]:
            continue
        for side, (counts, _, _) in judged.items():
            for group in (case.place.partition("/")[0], "(all)"):
                rows.setdefault((group, side), Counter()).update(counts)
        counts, false, missing = judged["tracer"]
        if not counts["right"]:
            fault = {"place": case.place, "sql": case.sql, "false": sorted(false), "missing": sorted(missing)}
            faults.append(fault | {"unresolved": case.answers["tracer"]["unresolved"]})
    heads = ["statements", *VERDICTS, "plainly false", "edges", *(f"edges {verdict}" for verdict in VERDICTS)]
    print("| project | parser |", " | ".join(heads), "|\n" + "| --- " * (2 + len(heads)) + "|")
    for key, counts in sorted(rows.items()):
        print("|", " | ".join([*key, *(str(counts[head]) for head in heads)]), "|")
    if options.faults:
        options.faults.write_text(json.dumps(faults, indent=1))


if __name__ == "__main__":
    main()
