"""When PgBouncer is on, and who goes through it."""

import pytest

EXTERNAL = {"host": "pg.example.com", "password": "secret", "ca_cert": "tls/ca.pem"}


def workers(count, database=("db",)):
    names = [f"w{number}" for number in range(count)]
    return {"airflow_db": database, "airflow_scheduler": ["one"], "airflow_worker": names, "marquez": ["lineage"]}


def pooled(validated):
    return [host for host, roles in validated.plan.items() if "pgbouncer" in roles]


@pytest.mark.parametrize(
    ("variables", "most"),
    [
        ({}, 50),  # 500, less 20 in reserve and 75 for the servers, is 405 for workers of 8 slots
        ({"airflow_version": "2.11.2"}, 16),
        ({"airflow_worker_concurrency": 100}, 4),
        ({"postgresql_config": {"Max_Connections": "200"}}, 13),
        ({"airflow_database": EXTERNAL}, 12),
        ({"airflow_database": EXTERNAL | {"max_connections": 175}}, 10),
    ],
)
def test_it_comes_on_with_the_worker_that_could_exhaust_the_connections(accept, variables, most):
    database = [] if "airflow_database" in variables else ["db"]
    assert pooled(accept(variables, workers(most, database))) == []
    assert pooled(accept(variables, workers(most + 1, database))) == (database or ["one"])
    assert pooled(accept(variables | {"pgbouncer_enabled": False}, workers(most + 1, database))) == []


@pytest.mark.parametrize(("version", "hosts"), [("2.11.2", ["one"]), ("3.3.2", [])])
def test_only_airflow_2s_local_tasks_have_connections(accept, version, hosts):
    assert pooled(accept({"airflow_version": version, "airflow_config": {"core": {"parallelism": 64}}})) == hosts


def test_the_services_go_through_it_and_the_agents_programs_do_not(accept):
    run = accept({"pgbouncer_enabled": True}, "cluster").runtime("worker")
    files = {file["name"]: file["content"] for file in run["secret_files"]}
    assert "@db:6432/airflow?sslmode=verify-full" in files["sql_alchemy_conn_of_units"]
    assert "@db:5432/airflow?" in files["sql_alchemy_conn"]
    assert {unit["service"]: len(unit["environment"]) for unit in run["units"]} == {"worker": 1, "lineage-runs": 0}


def test_units_that_a_rollback_puts_back_find_the_database_without_it(accept):
    files = {file["name"]: file["content"] for file in accept().runtime()["secret_files"]}
    assert files["sql_alchemy_conn_of_units"] == files["sql_alchemy_conn"]


def test_it_verifies_an_external_server_and_leaves_half_of_a_small_one_free(accept):
    validated = accept({"pgbouncer_enabled": True, "airflow_database": EXTERNAL | {"max_connections": 50}})
    found = validated.view("pgbouncer")
    assert (found["server"]["sslmode"], found["size"], found["remote"]) == ("verify-full", 25, False)
    assert "BEGIN CERTIFICATE" in found["ca_cert"]
    assert validated.view("pgbouncer", "users", values={"airflow_db_password": 'a"b'}) == '"airflow" "a""b"\n'


@pytest.mark.parametrize(
    ("variables", "hosts", "fault"),
    [
        ({}, {"db": {"pgbouncer_enabled": True}}, "pgbouncer_enabled differs from that of one"),
        ({"airflow_database": {"max_connections": 9}}, {}, "is for an external server"),
        ({"postgresql_config": {"max_connections": "many"}}, {}, "postgresql_config.max_connections"),
        ({"pgbouncer_enabled": True, "pgbouncer_port": 5432}, {}, "are both port 5432"),
        ({"pgbouncer_enabled": True, "airflow_database": {"password": "a\nb"}}, {}, "has a line break"),
    ],
)
def test_refusals(validate, variables, hosts, fault):
    (found,) = validate(variables, "cluster", hosts).faults
    assert fault in found
