"""The examples' warehouse, on a real PostgreSQL."""

import uuid
from pathlib import Path

import psycopg
import pytest

from lineage_agent.errors import AgentError
from lineage_agent.example_warehouse import main

SCRIPT = (Path(__file__).parents[2] / "examples/warehouse.sql").read_text()


@pytest.fixture
def login(postgresql_socket):
    server = {"host": postgresql_socket, "port": 5432, "user": "postgres", "dbname": "postgres"}
    name = f"shop_{uuid.uuid4().hex}"
    sql(server, f"CREATE DATABASE {name}")
    return server | {"dbname": name}


def sql(login, query):
    with psycopg.connect(**login, autocommit=True) as connection:
        cursor = connection.execute(query)
        return cursor.fetchall() if cursor.description else None


def test_it_is_filled_once_and_check_mode_only_tells(login):
    assert "raw.orders" in main(login, SCRIPT, True)["created"]
    assert sql(login, "SELECT to_regclass('raw.orders')") == [(None,)]
    first = main(login, SCRIPT, False)
    counts = "SELECT count(*), count(DISTINCT id), min(total) > 0, max(ordered_at) <= now() FROM raw.orders"
    assert sql(login, counts) == [(2000, 2000, True, True)]
    second = main(login, SCRIPT, False)
    assert (first["changed"], second["changed"], second["identity"]) == (True, False, first["identity"])


def test_a_dropped_table_comes_back_the_same_and_the_others_keep_their_rows(login):
    first = main(login, SCRIPT, False)
    orders = sql(login, "SELECT id, customer_id, total FROM raw.orders ORDER BY id")
    sql(login, "DROP TABLE raw.orders; DELETE FROM raw.customers WHERE id > 3")
    second = main(login, SCRIPT, False)
    assert second["created"] == ["raw.orders"]
    assert second["identity"] != first["identity"]
    assert sql(login, "SELECT id, customer_id, total FROM raw.orders ORDER BY id") == orders
    assert sql(login, "SELECT count(*) FROM raw.customers") == [(3,)]


def test_somebody_elses_tables_are_refused(login):
    sql(login, "CREATE SCHEMA analytics; CREATE TABLE analytics.customer_summary (id integer)")
    with pytest.raises(AgentError, match=r"already has analytics\.customer_summary.*Name another database"):
        main(login, SCRIPT, False)
    assert sql(login, "SELECT to_regclass('raw.orders')") == [(None,)]


def test_a_missing_database_is_named(login):
    login |= {"dbname": "absent"}
    assert main(login, SCRIPT, True)["changed"]
    with pytest.raises(AgentError, match="Cannot open the database absent"):
        main(login, SCRIPT, False)
