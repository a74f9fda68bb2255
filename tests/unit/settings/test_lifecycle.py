"""The settings of backups, restores, upgrades and uninstalls."""

import pytest

EVERYONE = ["db", "one", "web", "worker", "lineage"]


def test_each_component_is_backed_up_where_its_secrets_are(accept):
    judged = accept(groups="cluster")
    found = {host: judged.view("backup", host=host)["components"] for host in EVERYONE if "backup" in judged.plan[host]}
    assert found == {"db": ["airflow"], "lineage": ["marquez"]}


def test_external_database_is_dumped_without_a_password_in_arguments(accept):
    block = {"host": "pg.example.com", "password": "s3cr3t", "sslmode": "verify-full", "ca_cert": "tls/ca.pem"}
    found = accept({"airflow_database": block, "marquez_database": block}).view("backup")
    assert found["packages"] == ["postgresql-client"]
    for job in found["jobs"].values():
        assert job["connection"]["environment"]["PGPASSWORD"] == "s3cr3t"
        assert "BEGIN CERTIFICATE" in job["connection"]["ca_cert"]
        assert "--host=pg.example.com" in job["connection"]["login"]
        assert "s3cr3t" not in str(job["connection"]["login"])


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("backup_recipients", ["AGE-SECRET-KEY-1S3CR3T"]),
        ("backup_copy_to", "s3://bucket/folder"),
        ("backup_copy_to", "vault.example.com"),
        ("backup_dir", "/tmp/backups"),
        ("backup_keep", 0),
        ("backup_schedule", 870),  # YAML's reading of an unquoted 14:30
    ],
)
def test_bad_backup_setting_is_named(judge, variable, value):
    (fault,) = judge({variable: value}).faults
    assert fault.startswith(variable)
    assert "S3CR3T" not in fault


def test_upgrade_that_leaves_out_an_airflow_host_is_refused(accept):
    judged = accept(groups="cluster")
    assert judged.view("rollback", "upgrade", component="airflow", in_play=["one", "web", "worker"])["keeper"] == "db"
    assert judged.faults == []
    judged.view("rollback", "upgrade", component="airflow", in_play=["one", "web"])
    assert "An upgrade of Airflow needs worker too" in judged.faults[0]


def test_marquez_role_used_alone_can_upgrade(accept):
    found = accept(groups="bare").view("rollback", "upgrade", component="marquez", in_play=["one"])
    assert (found["keeper"], found["turns"][0][0]) == ("one", "marquez.service")


def test_restore_stops_the_webserver_last_and_only_the_chosen_component(accept):
    judged = accept({"restore_airflow": "notes.txt"}, groups="cluster")
    found = {host: judged.view("restore", host=host, in_play=EVERYONE) for host in EVERYONE}
    assert judged.faults == []
    assert [host for host in EVERYONE if found[host]["components"]] == ["db"]
    assert "airflow-worker.service" in found["worker"]["turns"][0]
    assert found["web"]["turns"][1] == ["airflow-webserver.service"]
    assert found["lineage"]["turns"] == [[], []]


@pytest.mark.parametrize(
    ("variables", "in_play", "message"),
    [
        ({}, ["one"], "No backup is named"),
        ({"restore_airflow": "missing.tar"}, ["one"], "no file on the controller"),
        ({"restore_marquez": "notes.txt"}, ["one"], "no host for marquez"),
        ({"restore_airflow": "notes.txt"}, [], "A restore needs one too"),
    ],
)
def test_restore_that_cannot_work_is_refused(accept, variables, in_play, message):
    judged = accept(variables, groups="bare")
    judged.view("restore", in_play=in_play)
    assert message in judged.faults[0]


def test_secrets_are_not_deleted_from_under_their_data(accept):
    judged = accept({"uninstall_remove": "secrets,logs"})
    judged.view("uninstall")
    assert "secrets without databases" in judged.faults[0]
