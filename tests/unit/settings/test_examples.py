"""What switching the examples on adds, and what it refuses."""

import pytest

ON = {"lineage_examples_enabled": True}
VALUES = dict.fromkeys(("airflow_db_password", "airflow_canary_password", "airflow_verify_password"), "other") | {
    "airflow_examples_password": "own"
}


def test_off_by_default_they_leave_no_trace(accept):
    judged = accept()
    assert "lineage_examples" not in judged.plan["one"]
    assert "example" not in str([judged.view("airflow", "keys"), list(judged.view("airflow")["code"]["folders"])])
    assert judged.runtime()["content"]["connections"] == []
    assert len(judged.view("airflow", "databases", values=VALUES)) == 2


def test_on_a_cluster_the_warehouse_is_reached_over_tls_with_a_login_of_its_own(accept):
    judged = accept(ON, "cluster")
    assert [host for host, roles in judged.plan.items() if "lineage_examples" in roles] == ["web"]
    assert judged.view("airflow", "databases", "db", values=VALUES)[2] == {
        "name": "shop",
        "user": "shop",
        "password": "own",
    }
    assert "dags/lineage_examples" in judged.view("airflow", host="worker")["code"]["folders"]
    (connection,) = judged.runtime()["content"]["connections"]
    assert (connection["host"], connection["extra"]["sslmode"]) == ("db", "verify-full")
    login = judged.view("lineage_examples", "access", "web", values=VALUES)["warehouse"]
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
def test_a_clash_is_refused(judge, variables, words):
    (fault,) = judge(ON | variables).faults
    assert words in fault


def test_a_folder_of_the_same_name_is_refused(judge, tmp_path):
    (tmp_path / "lineage_examples").mkdir()
    (fault,) = judge(ON | {"airflow_dags": {"path": str(tmp_path)}}).faults
    assert "where the examples go" in fault


def test_one_worker_alone_cannot_switch_them_on(judge):
    (fault,) = judge({}, "cluster", {"worker": ON}).faults
    assert "lineage_examples_enabled differs" in fault
