"""The settings of backups, restores, upgrades and uninstalls."""

import json

import pytest

EVERYONE = ["db", "one", "web", "worker", "lineage"]


def test_each_component_is_backed_up_where_its_secrets_are(accept):
    validated = accept(groups="cluster")
    found = {
        host: validated.view("backup", host=host)["components"] for host in EVERYONE if "backup" in validated.plan[host]
    }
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
        ("backup_max_mb", 0),
        ("backup_peer", "stranger"),
        ("backup_schedule", 870),  # YAML's reading of an unquoted 14:30
    ],
)
def test_bad_backup_setting_is_named(validate, variable, value):
    (fault,) = validate({variable: value}).faults
    assert fault.startswith(variable)
    assert "S3CR3T" not in fault


def test_upgrade_that_leaves_out_an_airflow_host_is_refused(accept):
    validated = accept(groups="cluster")
    assert (
        validated.view("rollback", "upgrade", component="airflow", in_play=["one", "web", "worker"])["secrets_host"]
        == "db"
    )
    assert validated.faults == []
    validated.view("rollback", "upgrade", component="airflow", in_play=["one", "web"])
    assert "An upgrade of Airflow needs worker too" in validated.faults[0]


def test_restore_stops_the_webserver_last_and_only_the_chosen_component(accept):
    validated = accept({"restore_airflow": "notes.txt"}, groups="cluster")
    found = {host: validated.view("restore", host=host, in_play=EVERYONE) for host in EVERYONE}
    assert validated.faults == []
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
        ({"restore_airflow": "peer", "restore_identity_file": "notes.txt"}, ["one"], "one has no peer"),
        ({"restore_airflow": "notes.txt"}, [], "A restore needs one too"),
    ],
)
def test_restore_that_cannot_work_is_refused(accept, variables, in_play, message):
    validated = accept(variables, groups="bare")
    validated.view("restore", in_play=in_play)
    assert message in validated.faults[0]


def test_secrets_are_not_deleted_from_under_their_data(accept):
    validated = accept({"uninstall_remove": "secrets,logs"})
    validated.view("uninstall")
    assert "secrets without databases" in validated.faults[0]


@pytest.mark.parametrize(("more", "mode"), [({}, "verify-full"), ({"sslmode": "require"}, "verify-ca")])
def test_backup_verifies_an_external_server_and_gets_the_newest_client(accept, more, mode):
    block = {"host": "pg.example.com", "password": "s3cr3t", "ca_cert": "tls/ca.pem", **more}
    for job in accept({"airflow_database": block, "marquez_database": block}).view("backup")["jobs"].values():
        environment = job["connection"]["environment"]
        assert (environment["PGSSLMODE"], environment["PGHOST"]) == (mode, "pg.example.com")
        assert "BEGIN CERTIFICATE" in job["connection"]["ca_cert"]


@pytest.mark.parametrize(
    ("groups", "chosen", "peers"),
    [
        ("single", None, {}),
        ("apart", None, {"one": "lineage", "lineage": "one"}),
        ("apart", "none", {}),
        ("apart", "lineage", {"one": "lineage", "lineage": "one"}),
        ("cluster", None, {"db": "lineage", "lineage": "db"}),
        ("cluster", "worker", {"db": "worker", "lineage": "worker"}),
        ({"airflow": ["one"], "marquez": ["one"], "airflow_worker": ["worker"]}, None, {"one": "worker"}),
    ],
)
def test_each_host_with_archives_has_a_peer(accept, groups, chosen, peers):
    validated = accept({"backup_peer": chosen}, groups=groups)
    found = {host: validated.view("backup", host=host) for host in validated.plan}
    assert {host: each["peer"] for host, each in found.items() if each["peer"]} == peers
    assert {sender["name"]: host for host, each in found.items() for sender in each["senders"]} == peers
    assert all(validated.view("backup", "copy_notice", host) is None for host in peers)
    assert peers or "only on that host" in validated.view("backup", "copy_notice")


def test_peer_cannot_open_what_it_holds_and_one_that_is_away_changes_nothing(accept):
    validated = accept({"ansible_port": 2222}, groups="apart")
    mine = {"login_keys": ["laptop", "on the peer"], "linked": True}
    theirs = {"held_keys": ["on the peer"], "host_keys": ["ssh-ed25519 AAAA"], "ports": [22]}
    known_hosts, peer = (
        file["content"] for file in validated.view("backup", "link", mine=mine, theirs=theirs)["files"]
    )
    assert known_hosts == "peer ssh-ed25519 AAAA\n"
    assert json.loads(peer) == {"name": "lineage", "address": "lineage", "port": 2222, "recipients": ["laptop"]}
    keyless = validated.view("backup", "link", mine=mine | {"login_keys": ["on the peer"]}, theirs=theirs)
    assert {file["state"] for file in keyless["files"]} == {"absent"}
    assert "Set backup_recipients" in keyless["notices"][0]
    assert validated.view("backup", "link", mine=mine, theirs=None) == {"files": [], "on": False, "notices": []}


def test_restore_finds_the_peers_copy_in_the_peers_own_folder(accept):
    variables = {"restore_marquez": "peer:chosen.tar.age", "restore_identity_file": "notes.txt"}
    validated = accept(variables, groups="apart", hosts={"one": {"backup_dir": "/srv/kept"}})
    holder = validated.view("restore", host="lineage", in_play=EVERYONE)["wanted"]["marquez"]["holder"]
    assert holder == {"host": "one", "folder": "/srv/kept-copies/lineage", "name": "chosen.tar.age"}


def test_rollback_pauses_the_dags(accept):
    assert accept().view("rollback", in_play=["one"])["pause"]
