"""Data survives each operation. Each test starts where the one before it ended, and ends with a run that proves it."""

import pytest

NEW = {"airflow_version": "3.3.2", "airflow_dbt": {"packages": ["dbt-postgres"]}}
NO_CANARY = "--skip-tags=verify"


@pytest.fixture(scope="module", autouse=True)
def first_secrets(stack, history):
    assert history.release() == "2.11.2"
    history.add_connection()
    history.run_and_expect("on_2")
    return set(history.secrets().splitlines())


def test_an_upgrade_keeps_runs_connections_and_secrets(stack, history, first_secrets):
    stack.play("site", "--tags=airflow", variables=NEW)
    assert history.release() == "3.3.2"
    assert "Usage: dbt" in stack.run("solo", "/opt/airflow/code/current/dbt-bin/dbt --help")
    assert set(history.secrets().splitlines()) >= first_secrets
    history.run_and_expect("on_3", "on_2")


def test_a_rollback_discards_only_the_later_run_and_archives_it(stack, history, first_secrets):
    assert "Lineage works" in stack.play("rollback", variables=NEW | {"rollback_confirm": True}).text
    assert history.release() == "2.11.2"
    assert not stack.run(
        "solo", "grep dbt /etc/airflow/airflow.env; ls /opt/airflow/code/current | grep dbt", check=False
    )
    assert set(history.secrets().splitlines()) >= first_secrets
    dump = "tar -xOf /var/backups/lineage-stack/airflow-*-before-rollback.tar database.dump"
    assert "\ton_3\t" in stack.run("solo", f"{dump} | pg_restore --data-only --table=dag_run --file=-")
    history.unpause()
    history.run_and_expect("rolled_back", "on_2")
    assert "on_3" in history.lineage()


def test_a_restore_brings_back_what_was_lost_in_both_databases(stack, history):
    stack.marquez_sql("solo", "CREATE TABLE by_hand AS SELECT 'kept'")
    stack.play("backup")
    before = history.secrets()
    archives = {f"restore_{name}": history.last_backup("solo", name) for name in ("airflow", "marquez")}
    stack.marquez_sql("solo", "DROP TABLE by_hand")
    stack.airflow_sql("solo", "DELETE FROM connection; DELETE FROM dag_run WHERE run_id = 'on_2'")

    stack.play("restore", NO_CANARY, variables=archives | {"restore_on_host": True, "restore_confirm": True})
    assert stack.marquez_sql("solo", "TABLE by_hand") == "kept"
    assert history.secrets() == before
    history.unpause()
    history.run_and_expect("restored", "on_2", "rolled_back")
