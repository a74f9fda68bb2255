"""What switching the examples on adds, and what it refuses."""

import pytest

ON = {"lineage_examples_enabled": True}
VALUES = dict.fromkeys(("airflow_db_password", "airflow_canary_password", "airflow_verify_password"), "other") | {
    "airflow_examples_password": "own"
}


def test_off_by_default_they_leave_no_trace(accept):
    validated = accept()
    assert "lineage_examples" not in validated.plan["one"]
    assert "example" not in str([validated.view("airflow", "keys"), list(validated.view("airflow")["code"]["folders"])])
    assert validated.runtime()["content"]["connections"] == []
    assert len(validated.view("airflow", "databases", values=VALUES)) == 2


def test_on_a_cluster_the_warehouse_is_reached_over_tls_with_a_login_of_its_own(accept):
    validated = accept(ON, "cluster")
    assert [host for host, roles in validated.plan.items() if "lineage_examples" in roles] == ["web"]
    assert validated.view("airflow", "databases", "db", values=VALUES)[2] == {
        "name": "shop",
        "user": "shop",
        "password": "own",
    }
    assert "dags/lineage_examples" in validated.view("airflow", host="worker")["code"]["folders"]
    (connection,) = validated.runtime()["content"]["connections"]
    assert (connection["host"], connection["extra"]["sslmode"]) == ("db", "verify-full")
    login = validated.view("lineage_examples", "access", "web", values=VALUES)["warehouse"]
    assert (login["host"], login["sslmode"], login["password"]) == ("db", "verify-full", "own")


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"lineage_examples_database": {"name": "airflow"}}, "name is airflow, which Airflow or PostgreSQL uses"),
        ({"lineage_examples_database": {"user": "postgres"}}, "user is postgres, which Airflow or PostgreSQL uses"),
        ({"lineage_examples_database": {"name": "a.b"}}, "lower-case letters"),
        ({"airflow_database": {"host": "db.example.com", "password": "p"}}, "Create the login shop and its database"),
        ({"airflow_connections": [{"id": "shop_warehouse", "type": "http"}]}, "the examples' connection"),
        ({"lineage_examples_timeout": 0}, "Write 1 or more"),
    ],
)
def test_a_clash_is_refused(validate, variables, words):
    (fault,) = validate(ON | variables).faults
    assert words in fault


def test_a_folder_of_the_same_name_is_refused(validate, tmp_path):
    (tmp_path / "lineage_examples").mkdir()
    (fault,) = validate(ON | {"airflow_dags": {"path": str(tmp_path)}}).faults
    assert "where the examples go" in fault


def test_one_worker_alone_cannot_switch_them_on(validate):
    (fault,) = validate({}, "cluster", {"worker": ON}).faults
    assert "lineage_examples_enabled differs" in fault
