"""Operators for databases that have no server here. Their hooks answer as the providers' own do."""

from unittest.mock import Mock

import duckdb
from airflow.models import BaseOperator
from airflow.providers.common.sql.hooks.sql import DbApiHook
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.openlineage.extractors import OperatorLineage
from airflow.providers.openlineage.sqlparser import DatabaseInfo, SQLParser, get_openlineage_facets_with_sql
from openlineage.client.event_v2 import Dataset
from openlineage.client.facet_v2 import column_lineage_dataset, schema_dataset

COLUMNS = ["table_schema", "table_name", "column_name", "ordinal_position", "data_type", "table_catalog"]
ACROSS = {"information_schema_columns": COLUMNS, "is_information_schema_cross_db": True}
# What the hook says of the server, its default schema, and the schema, type and database in its information schema.
SERVERS = {
    "mysql": (DatabaseInfo("mysql", "my:3306", information_schema_columns=COLUMNS[:5]), None, ("shop", "varchar(9)")),
    "snowflake": (
        DatabaseInfo("snowflake", "org-a", "dw", is_uppercase_names=True, **ACROSS),
        "raw",
        ("RAW", "TEXT", "DW"),
    ),
    "trino": (DatabaseInfo("trino", "tr:8080", "hive", **ACROSS), None, ("shop", "varchar", "hive")),
}


class Hook(DbApiHook):
    conn_name_attr = "conn_id"

    def __init__(self, dialect):
        super().__init__("shop")
        self.kind = dialect

    def get_openlineage_database_info(self, connection):
        return SERVERS[self.kind][0]

    def get_openlineage_database_dialect(self, connection):
        return self.kind

    def get_openlineage_default_schema(self):
        return SERVERS[self.kind][1]

    def get_conn(self):
        info, _, (schema, *rest) = SERVERS[self.kind]
        spelt = str.upper if info.is_uppercase_names else str
        rows = [
            (schema, spelt(table), spelt(column), position, *rest)
            for table in ("src", "dst")
            for position, column in enumerate(("id", "a", "b"), 1)
        ]
        cursor = Mock()
        cursor.fetchall = lambda: [
            row for row in rows if all(f"'{name}'" in cursor.execute.call_args[0][0] for name in row[:2])
        ]
        return Mock(cursor=lambda: cursor)


class Operator(BaseOperator):
    def __init__(self, sql, **more):
        super().__init__(**more)
        self.sql = sql

    def execute(self, context):
        pass

    def get_openlineage_facets_on_start(self):
        return get_openlineage_facets_with_sql(Hook(self.task_id), self.sql, "shop", None)


class Warehouse(BaseOperator):
    """Like BigQuery's operator, it knows its tables and asks the parser only for columns."""

    def execute(self, context):
        pass

    def get_openlineage_facets_on_complete(self, task_instance):
        provider = {"__name__": "airflow.providers.google.cloud.openlineage.mixins", "parser": SQLParser("bigquery")}
        exec("parser.parse(['INSERT INTO d.dst SELECT id, b, a FROM p.d.src'])", provider)
        fields = [schema_dataset.SchemaDatasetFacetFields(name, "STRING") for name in ("id", "a", "b")]
        schema = {"schema": schema_dataset.SchemaDatasetFacet(fields)}
        false = {"a": column_lineage_dataset.Fields([column_lineage_dataset.InputField("bigquery", "p.d.src", "a")])}
        edges = {"columnLineage": column_lineage_dataset.ColumnLineageDatasetFacet(false)}
        return OperatorLineage(
            [Dataset("bigquery", "p.d.src", facets=schema)], [Dataset("bigquery", "p.d.dst", facets=schema | edges)]
        )


class DuckHook(DbApiHook):
    conn_name_attr, conn_type = "path", "duckdb"

    def get_conn(self):
        return duckdb.connect(self.path)


class Duck(SQLExecuteQueryOperator):
    def get_db_hook(self):
        return DuckHook(self.database)
