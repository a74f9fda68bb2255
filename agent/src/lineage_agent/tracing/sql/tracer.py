"""Traces a script: a pure function of its SQL, its dialect and a catalog."""

import gc
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from sqlglot import exp

from lineage_agent.errors import AgentError
from lineage_agent.tracing.sql import plan, steps
from lineage_agent.tracing.sql.database import Database
from lineage_agent.tracing.sql.dialects import Rules, rules_for
from lineage_agent.tracing.sql.lookup import Lookup
from lineage_agent.tracing.sql.model import MAX_CHARACTERS, Catalog, Column, Lineage, Name, Unresolved
from lineage_agent.tracing.sql.parsing import Deadline, TimeIsUp, function_name
from lineage_agent.tracing.sql.plan import Line
from lineage_agent.tracing.sql.reading import read
from lineage_agent.tracing.sql.relations import Origin
from lineage_agent.tracing.sql.results import lineage_of
from lineage_agent.tracing.sql.script import Script
from lineage_agent.tracing.sql.splitting import statements

# sqlglot's parser takes some 25 frames for each level of brackets.
_FRAMES = 10_000


def trace(
    sql: str | Sequence[str], dialect: str, catalog: Catalog, *, after: bool = False, seconds: float | None = None
) -> Lineage:
    """Never raises. Several texts are one session. `after` says that the catalog is read after the script has run.

    When the `seconds` are up there are no edges at all, as the rest of the script might have undone them.
    """
    texts = [sql] if isinstance(sql, str) else sql
    try:
        if sum(map(len, texts)) > MAX_CHARACTERS:
            raise AgentError(f"the SQL is longer than {MAX_CHARACTERS:,} characters")
        with room_for_trees():
            return _trace(texts, rules_for(dialect), catalog, after, Deadline(seconds))
    except AgentError as error:
        reason = str(error)
    except TimeIsUp:
        reason = f"the time limit of {seconds:g} s was reached"
    except Exception as error:
        reason = f"the tracer failed ({type(error).__name__})"
    return Lineage(unresolved=[Unresolved(None, "", reason)])


@contextmanager
def room_for_trees() -> Iterator[None]:
    """The trees live to the end, so frequent collections would only walk them again and again."""
    limit, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(max(limit, _FRAMES))
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        gc.set_threshold(*thresholds)


def _lines(texts: Sequence[str], rules: Rules, deadline: Deadline) -> list[Line]:
    lines = []
    for part, text in enumerate(texts):
        for statement in filter(str.strip, statements(text, rules)):
            deadline.check()
            lines.append(Line(read(statement, rules, deadline), part))
    return plan.committed(lines, rules)


def _trace(texts: Sequence[str], rules: Rules, catalog: Catalog, after: bool, deadline: Deadline) -> Lineage:
    lines = _lines(texts, rules, deadline)
    lookup = Lookup(catalog, rules)
    paths = [step.path or () for step, _ in lines if isinstance(step, steps.SetPath)]
    schemas = list(dict.fromkeys(schema for path in (lookup.session.search_path, *paths) for schema in path))
    schemas = [lookup.session.user if schema == "$user" else schema for schema in schemas]
    changes = plan.Changes(lines if after else (), schemas, rules)
    renamed = {
        rules.key(name)
        for step, _ in lines
        if isinstance(step, steps.Schema) and step.action == "ALTER"
        for name in step.names
    }

    def run(fates: Mapping[Origin, Name | None], shapes: Mapping[Origin, Sequence[Column]]) -> Script:
        database = Database(lookup, rules, changes, fates)
        database.renamed_schemas, database.shapes = renamed, shapes
        lookup.ask(place for name in names for place in database.candidates(name, schemas))
        script = Script(database, deadline, after)
        script.run(lines)
        return script

    names = {name for step, _ in lines for name in plan.names_of(step, rules)}
    script = run({}, {})
    # Whether a table is looked through, and what it is called, depends on what later becomes of it.
    if fates := _fates(script):
        script = run(fates, _shapes(script.database) if after else {})
    lineage = lineage_of(script)
    notes = [*lineage.unresolved, *_functions(lines, lookup)]
    return lineage._replace(unresolved=list(dict.fromkeys(notes)))


def _fates(script: Script) -> dict[Origin, Name | None]:
    found: dict[Origin, Name | None] = {}
    for relation in script.database.all:
        lasts = script.database.is_there(relation) or relation in script.lost
        if not relation.hidden and (relation.was_renamed or (isinstance(relation.origin, int) and not lasts)):
            found[relation.origin] = relation.name if lasts else None
    return found


def _shapes(database: Database) -> dict[Origin, Sequence[Column]]:
    kept = (relation for relation in database.all if relation.was_renamed and not relation.was_reshaped)
    return {
        relation.origin: table.columns
        for relation in kept
        if database.is_there(relation) and (table := database.lookup.table(relation.name))
    }


def _functions(lines: Sequence[Line], lookup: Lookup) -> list[Unresolved]:
    calls = (call for step, _ in lines for tree in plan.trees(step) for call in tree.find_all(exp.Anonymous))
    names = {function_name(call) for call in calls}
    own = names & {step.name for step, _ in lines if isinstance(step, steps.Function)}
    found = own | lookup.functions(names - own)
    return [Unresolved(None, "", f"the function {name} hides what it reads") for name in sorted(found)]
