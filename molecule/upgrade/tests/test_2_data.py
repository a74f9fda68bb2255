"""Data survives each operation. Each test starts where the one before it ended, and ends with a run that proves it."""

import json

import pytest

from history import add_connection, lineage, release, run_and_expect, secrets, unpause

NEW = {"airflow_version": "3.3.2", "airflow_dbt": {"packages": ["dbt-postgres"]}}
NO_CANARY = "--skip-tags=verify"


@pytest.fixture(scope="module", autouse=True)
def first_secrets(stack):
    assert release(stack) == "2.11.2"
    add_connection(stack)
    run_and_expect(stack, "on_2")
    return set(secrets(stack).splitlines())


def test_an_upgrade_keeps_runs_connections_and_secrets(stack, first_secrets):
    stack.play("site", "--tags=airflow", variables=NEW)
    assert release(stack) == "3.3.2"
    assert "Usage: dbt" in stack.run("solo", "/opt/airflow/code/current/dbt-bin/dbt --help")
    assert set(secrets(stack).splitlines()) >= first_secrets
    run_and_expect(stack, "on_3", "on_2")


def test_a_rollback_discards_only_the_later_run_and_archives_it(stack, first_secrets):
    assert "Lineage works" in stack.play("rollback", variables=NEW | {"rollback_confirm": True}).text
    assert release(stack) == "2.11.2"
    assert not stack.run(
        "solo", "grep dbt /etc/airflow/airflow.env; ls /opt/airflow/code/current | grep dbt", check=False
    )
    assert set(secrets(stack).splitlines()) >= first_secrets
    dump = "tar -xOf /var/backups/lineage-stack/airflow-*-before-rollback.tar database.dump"
    assert "\ton_3\t" in stack.run("solo", f"{dump} | pg_restore --data-only --table=dag_run --file=-")
    unpause(stack)
    run_and_expect(stack, "rolled_back", "on_2")
    assert "on_3" in lineage(stack)


def test_a_restore_brings_back_what_was_lost_in_both_databases(stack):
    stack.marquez_sql("solo", "CREATE TABLE by_hand AS SELECT 'kept'")
    stack.play("backup")
    before = secrets(stack)
    archives = {
        f"restore_{name}": json.loads(stack.run("solo", f"cat /var/lib/lineage-stack/last-backup-{name}.json"))["path"]
        for name in ("airflow", "marquez")
    }
    stack.marquez_sql("solo", "DROP TABLE by_hand")
    stack.airflow_sql("solo", "DELETE FROM connection; DELETE FROM dag_run WHERE run_id = 'on_2'")

    stack.play("restore", NO_CANARY, variables=archives | {"restore_on_host": True, "restore_confirm": True})
    assert stack.marquez_sql("solo", "TABLE by_hand") == "kept"
    assert secrets(stack) == before
    unpause(stack)
    run_and_expect(stack, "restored", "on_2", "rolled_back")
