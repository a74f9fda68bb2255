"""Where dialects differ in what a name means."""

import re
import string
from functools import cache

from sqlglot import Dialect, exp

from lineage_agent.errors import AgentError
from lineage_agent.tracing.sql.model import Name

_SYNONYMS = {"postgresql": "postgres", "mssql": "tsql", "mariadb": "mysql", "generic": "", "ansi": ""}
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_DEFAULT_SCHEMAS = {"postgres": "public", "redshift": "public", "duckdb": "main", "tsql": "dbo", "snowflake": "PUBLIC"}
_POSTGRES_NAME_BYTES = 63
_POSTGRES_TYPES = {
    spelling: name
    for name, spellings in {
        "int2": "smallint,smallserial,serial2",
        "int4": "int,integer,serial,serial4",
        "int8": "bigint,bigserial,serial8",
        "float4": "real",
        "float8": "float,double precision",
        "numeric": "decimal,dec",
        "bool": "boolean",
        "varchar": "character varying,char varying",
        "bpchar": "char,character",
        "varbit": "bit varying",
        "time": "time without time zone",
        "timetz": "time with time zone",
        "timestamp": "timestamp without time zone",
        "timestamptz": "timestamp with time zone",
    }.items()
    for spelling in spellings.split(",")
}


class Rules:
    def __init__(self, name: str) -> None:
        self.name = name = _SYNONYMS.get(name, name)
        try:
            self.dialect = Dialect.get_or_raise(name)
        except ValueError:
            raise AgentError(f"There is no dialect {name}. Use one of sqlglot's, such as postgres.") from None
        strategy = self.dialect.normalization_strategy.name
        self._upper = "UPPERCASE" in strategy
        self._exact = strategy in ("LOWERCASE", "UPPERCASE") and name != ""
        self._exact_tables = self._exact or name in ("bigquery", "mysql", "clickhouse")
        self.default_schema = _DEFAULT_SCHEMAS.get(name, "")
        self.is_postgres = name == "postgres"
        self.like_postgres = name in ("postgres", "redshift")
        self.lateral_aliases = name not in ("postgres", "bigquery", "mysql", "trino", "presto", "athena", "tsql")
        self.implicit_recursion = name in ("tsql", "snowflake", "oracle", "sqlite")
        self.ddl_commits = name in ("mysql", "snowflake", "oracle")

    def spell(self, identifier: exp.Expr) -> str:
        """As the database would store it."""
        name, quoted = identifier.name, identifier.args.get("quoted")
        if self.is_postgres:
            name = name if quoted else name.translate(_ASCII_LOWER)
            return name.encode(errors="replace")[:_POSTGRES_NAME_BYTES].decode(errors="ignore")
        if self.name in ("redshift", "trino", "presto", "athena"):
            return name.lower()
        if identifier.args.get("temporary") or identifier.args.get("global_"):
            return "#" + name
        if quoted or not self._exact:
            return name
        return name.upper() if self._upper else name.lower()

    def key(self, name: str) -> str:
        """Two stored names of columns or aliases are the same if their keys are."""
        if self._exact:
            return name
        return name.translate(_ASCII_LOWER) if self.name == "duckdb" else name.lower()

    def key_of(self, identifier: exp.Expr) -> str:
        return self.key(self.spell(identifier))

    def table_key(self, name: Name) -> Name:
        return name if self._exact_tables else Name(*map(self.key, name))

    def table_name(self, table: exp.Expr) -> Name | None:
        """As written, so parts may be empty. None for a parameter, a file, a function or a linked server's table."""
        parts = [table.args.get(part) or None for part in ("catalog", "db", "this")]
        if parts[2] is None or any(
            part and (not isinstance(part, exp.Identifier) or part.meta_get("text")) for part in parts
        ):
            return None
        return Name(*(self.spell(part) if part else "" for part in parts))

    def type_name(self, written: str) -> str | None:
        """As the catalog spells it, where that is known. To a backend, another spelling is another column."""
        if not self.is_postgres or not written:
            return None
        bare = " ".join(re.sub(r'\([^)]*\)|\[[^]]*]|\barray\b|^.*\.|"', " ", written.lower()).split())
        array = "_" if re.search(r"\[|\barray\b", written.lower()) else ""
        return array + ("interval" if bare.startswith("interval ") else _POSTGRES_TYPES.get(bare, bare))


rules_for = cache(Rules)
