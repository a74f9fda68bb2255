"""Which columns a run wrote, and whether their sources are known."""

from lineage_agent.graph.model import Use

NO_LINEAGE = "the task names no sources for it"

# The reason why a written column's sources are unknown, or None if they are known.
Columns = dict[str, str | None]


def written_columns(output: Use, unresolved: dict[str, str], is_sql: bool) -> Columns:
    """Traced SQL names the columns that it writes. Anything else is taken to write the table's whole schema."""
    known = output.sources
    # An alias may have changed the start of the table's name.
    table, columns = output.dataset.name.rpartition(".")[2], Columns()
    whole = (None if known else unresolved.get("")) or (None if is_sql else NO_LINEAGE)
    for name, reason in unresolved.items():
        owner, _, last = name.rpartition(".")
        if owner.rpartition(".")[2] == table and name != output.dataset.name:
            columns[last] = reason
        elif last == table:
            whole = reason
    if whole:
        columns = {**{column.name: whole for column in output.columns}, **columns}
    return {**dict.fromkeys(known), **{name: reason for name, reason in columns.items() if name not in known}}
