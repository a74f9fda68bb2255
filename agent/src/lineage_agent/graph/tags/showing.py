"""Makes Marquez show the tags, owners and descriptions.

It writes to Marquez's database. The API sets a description only with a new version, which makes a table look fresh,
and it cannot tell our tags from those that people set.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any
from uuid import UUID

import psycopg

from lineage_agent.base import postgres
from lineage_agent.graph.model import Key
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.tags.declarations import OWNER
from lineage_agent.graph.tags.tagging import Tagging

Connection = psycopg.Connection[Any]

# The `tagged_at` that marks a tag as ours. Marquez shows it nowhere, and it travels with the row through a backup.
_OURS = "'epoch'::timestamp"
_MAPPINGS = {
    "datasets": ("datasets_tag_mapping", "dataset_uuid"),
    "dataset_fields": ("dataset_fields_tag_mapping", "dataset_field_uuid"),
}
# Events must not queue for long behind a statement that waits for a table.
_BEGIN = """SET LOCAL lock_timeout = '5s'; SET LOCAL statement_timeout = '120s'; SET LOCAL jit = off;
SELECT pg_advisory_xact_lock(hashtext('lineage_tags'))"""
_NAMED = "unnest(%s::text[], %s::text[]) AS n (namespace, name)"
_DATASETS = f"{_NAMED} JOIN datasets d ON (d.namespace_name, d.name) = (n.namespace, n.name)"
_ROWS = {
    "datasets": f"SELECT n.namespace, n.name, NULL, d.uuid FROM {_DATASETS}",
    "dataset_fields": f"""SELECT n.namespace, n.name, f.name, f.uuid FROM {_DATASETS}
                          JOIN dataset_fields f ON f.dataset_uuid = d.uuid""",
}


@dataclass
class Wanted:
    """By the names that Marquez may know a dataset under."""

    tags: dict[Node, set[str]] = field(default_factory=lambda: defaultdict(set))
    descriptions: dict[Node, str] = field(default_factory=dict)
    meanings: dict[str, str] = field(default_factory=dict)  # of the tags

    @classmethod
    def of(cls, tagging: Tagging) -> "Wanted":
        """Tags are in upper case, as Marquez makes those that people put on a column."""
        found = cls(meanings={tag.name.upper(): tag.description for tag in tagging.declared.tags if tag.description})

        def names(node: Node) -> set[Node]:
            keys = tagging.view.names_of(node.dataset)
            return {Node(name, node.column) for key in keys for name in (key, key.in_marquez)}

        tagged = {node for one in tagging.carried() for node in (one.node, Node(one.node.dataset))}
        for node in tagged:
            tags = {one.label.upper() for one in tagging.of(node)}
            for name in names(node):
                found.tags[name] |= tags
        for node in tagging.described():
            owners, description = tagging.owners(node), tagging.description(node)
            for name in names(node):
                found.tags[name] |= {OWNER + owner for owner in owners}
                found.descriptions |= {name: description} if description else {}
        return found


def show(access: postgres.Access, wanted: Wanted) -> int:
    """How many tags and descriptions came, changed or went. With nothing wanted, nothing of ours is left."""
    keys = {node.dataset for node in (*wanted.tags, *wanted.descriptions)}
    with postgres.plain_errors(), postgres.connect(access, "lineage-tags", prepare_threshold=None) as db:
        db.execute(_BEGIN)
        rows = {table: _rows(db, table, keys) for table in _ROWS}
        described = {
            uuid: wanted.descriptions[node]
            for listed in rows.values()
            for node, uuid in listed
            if node in wanted.descriptions
        }
        changes, gone = _describe(db, described), set[UUID]()
        for table, listed in rows.items():
            added, removed = _tag(
                db, table, {(uuid, tag) for node, uuid in listed for tag in wanted.tags.get(node, ())}
            )
            changes, gone = changes + added + len(removed), gone | set(removed)
        _drop_unused(db, gone)
        return changes + _explain(db, wanted.meanings)


def _rows(db: Connection, table: str, keys: set[Key]) -> list[tuple[Node, UUID]]:
    found = db.execute(_ROWS[table], ([key.namespace for key in keys], [key.name for key in keys]))
    return [(Node(Key(namespace, name), column), uuid) for namespace, name, column, uuid in found]


def _tag(db: Connection, table: str, wanted: set[tuple[UUID, str]]) -> tuple[int, list[UUID]]:
    """How many were added, and the tags that were taken away. One that a person has set already stays theirs."""
    mapping, target = _MAPPINGS[table]
    pairs = "unnest(%(targets)s::uuid[], %(names)s::text[]) AS w (target, name)"
    values = {"targets": [uuid for uuid, _ in wanted], "names": [name for _, name in wanted]}
    db.execute(
        f"""INSERT INTO tags (uuid, created_at, updated_at, name)
            SELECT md5(name)::uuid, {_OURS}, now(), name
            FROM (SELECT name FROM {pairs} EXCEPT SELECT name FROM tags) new ON CONFLICT DO NOTHING""",
        values,
    )
    tagged = f"SELECT target, tags.uuid FROM {pairs} JOIN tags USING (name)"
    added = db.execute(
        f"""INSERT INTO {mapping} ({target}, tag_uuid, tagged_at) SELECT *, {_OURS} FROM ({tagged}) new
            ON CONFLICT DO NOTHING""",
        values,
    ).rowcount
    removed = db.execute(
        f"""DELETE FROM {mapping} WHERE ({target}, tag_uuid) IN (
                SELECT {target}, tag_uuid FROM {mapping} WHERE tagged_at = {_OURS} EXCEPT {tagged}
            ) RETURNING tag_uuid""",
        values,
    )
    return added, [uuid for (uuid,) in removed]


def _drop_unused(db: Connection, tags: set[UUID]) -> None:
    """Of those that we made. Marquez's list would otherwise offer each former owner for ever."""
    mappings = ("jobs_tag_mapping", *(mapping for mapping, _ in _MAPPINGS.values()))
    unused = " AND ".join(f"NOT EXISTS (SELECT FROM {mapping} WHERE tag_uuid = tags.uuid)" for mapping in mappings)
    db.execute(f"DELETE FROM tags WHERE uuid = ANY(%s) AND created_at = {_OURS} AND {unused}", (list(tags),))


def _explain(db: Connection, meanings: dict[str, str]) -> int:
    return db.execute(
        """UPDATE tags SET description = meaning FROM unnest(%s::text[], %s::text[]) AS w (tag, meaning)
           WHERE name = tag AND description IS DISTINCT FROM meaning""",
        (list(meanings), list(meanings.values())),
    ).rowcount


def _describe(db: Connection, wanted: dict[UUID, str]) -> int:
    """The restore of an older backup leaves our schema, and takes the triggers."""
    [(triggers, installed)] = db.execute(
        """SELECT count(*), to_regclass('lineage_tags.descriptions') IS NOT NULL
           FROM pg_trigger WHERE tgname = 'lineage_tags'"""
    )
    if not (wanted or installed):
        return 0
    if triggers < len(_ROWS) or not installed:
        db.execute(files(__package__).joinpath("descriptions.sql").read_bytes())
    pairs = "unnest(%(targets)s::uuid[], %(texts)s::text[]) AS w (uuid, declared)"
    values = {"targets": list(wanted), "texts": list(wanted.values())}
    gone = db.execute(
        "DELETE FROM lineage_tags.descriptions WHERE uuid <> ALL(%(targets)s::uuid[]) RETURNING *", values
    ).fetchall()
    changes = len(gone)
    for table in _ROWS:
        restore = f"UPDATE {table} SET description = %s WHERE uuid = %s AND description = %s"
        db.cursor().executemany(restore, [(replaced, uuid, declared) for uuid, declared, replaced in gone])
        db.execute(
            f"""INSERT INTO lineage_tags.descriptions
                SELECT uuid, declared, description FROM {pairs} JOIN {table} USING (uuid)
                EXCEPT SELECT uuid, declared, declared FROM lineage_tags.descriptions
                ON CONFLICT (uuid) DO UPDATE SET declared = excluded.declared""",
            values,
        )
        changes += db.execute(
            f"""UPDATE {table} t SET description = declared FROM lineage_tags.descriptions d
                WHERE t.uuid = d.uuid AND description IS DISTINCT FROM declared"""
        ).rowcount
    if not wanted:
        db.execute("DROP SCHEMA lineage_tags CASCADE")
    return changes
