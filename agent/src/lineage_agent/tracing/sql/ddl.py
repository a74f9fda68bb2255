"""Makes a catalog of a file of DDL, such as pg_dump's."""

import re

from lineage_agent.errors import AgentError
from lineage_agent.tracing.sql import plan, steps
from lineage_agent.tracing.sql.catalogs import Recorded
from lineage_agent.tracing.sql.database import Database
from lineage_agent.tracing.sql.dialects import rules_for
from lineage_agent.tracing.sql.lookup import Lookup
from lineage_agent.tracing.sql.model import Session, Table
from lineage_agent.tracing.sql.parsing import Deadline
from lineage_agent.tracing.sql.reading import read
from lineage_agent.tracing.sql.script import Script
from lineage_agent.tracing.sql.splitting import statements
from lineage_agent.tracing.sql.tracer import room_for_trees

_DATA = re.compile(r"\s*(INSERT|REPLACE|UPDATE|DELETE|COPY)\b", re.IGNORECASE)


def catalog_of(ddl: str, dialect: str) -> Recorded:
    """The session's defaults are the dialect's, or those of the last USE. A table that cannot be read is left out."""
    rules, deadline = rules_for(dialect), Deadline()
    start = Session("", [rules.default_schema])
    database = Database(Lookup(Recorded(start), rules), rules, plan.Changes((), (), rules), {})
    with room_for_trees():
        texts = (text for text in statements(ddl, rules) if not _DATA.match(text))
        lines = plan.committed([plan.Line(read(text, rules, deadline), 0) for text in texts], rules)
        Script(database, deadline, after=False).run(lines)
    tables = [
        Table(relation.name, relation.columns or (), relation.kind, relation.definition, relation.path)
        for relation in database.lasting.values()
        if relation and not relation.doubt
    ]
    if not tables:
        raise AgentError(f"It defines no table that can be read as {dialect}.")
    functions = [step.name for step, _ in lines if isinstance(step, steps.Function)]
    if not rules.like_postgres:
        return Recorded(Session(database.database, database.path), tables, functions)
    made = [name for step, _ in lines if isinstance(step, steps.Schema) for name in step.names]
    schemas = {rules.default_schema, *made, *(table.name.schema for table in tables)}
    return Recorded(start._replace(schemas=sorted(schemas)), tables, functions)
