"""Backups, restores and the way back, on a real PostgreSQL that is reached as an external one is."""

import dataclasses
import io
import json
import os
import random
import shutil
import subprocess
import tarfile
from itertools import count
from pathlib import Path

import psycopg
import pytest

from lineage_agent import cli
from lineage_agent.backup import archive, restore, take, way_back
from lineage_agent.backup.job import Job
from lineage_agent.backup.postgres import Database
from lineage_agent.errors import AgentError

PASSWORD = 's3cr3t $x "\\ é'
AIRFLOW = """
CREATE TABLE lineage_stack_state (name text PRIMARY KEY, value text);
INSERT INTO lineage_stack_state VALUES ('version', '2.11.2'), ('migrating', '');
CREATE TABLE dag (dag_id text PRIMARY KEY, is_paused bool);
INSERT INTO dag VALUES ('lineage_canary', false), ('orders', false), ('retired', true);
CREATE TABLE dag_run (id serial, dag_id text REFERENCES dag, run_id text, state text,
                      queued_at timestamptz DEFAULT now(), start_date timestamptz, end_date timestamptz);
INSERT INTO dag_run (dag_id, run_id, state) VALUES ('orders', 'first', 'running');
"""
MIGRATION = """
CREATE TYPE mood AS ENUM ('fine'); CREATE TYPE pair AS (a int); CREATE SEQUENCE counter; CREATE SCHEMA extra;
CREATE TABLE added (id int GENERATED ALWAYS AS IDENTITY, mood mood, dag_id text REFERENCES dag);
CREATE VIEW seen AS TABLE added; CREATE MATERIALIZED VIEW kept AS TABLE added; CREATE TABLE extra.more ();
CREATE FUNCTION one(text) RETURNS int LANGUAGE sql AS 'SELECT 1';
UPDATE lineage_stack_state SET value = '3.3.2' WHERE name = 'version';
INSERT INTO dag_run (dag_id, run_id, state) VALUES ('orders', 'later', 'success');
"""
OBJECTS = """SELECT array_agg(pg_describe_object(classid, objid, 0) ORDER BY pg_describe_object(classid, objid, 0))
FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND objid >= 16384"""
RUNS = "SELECT array_agg(run_id ORDER BY id) FROM dag_run"
NUMBERS = count()


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture(scope="module")
def server(postgresql_socket):
    with psycopg.connect(host=postgresql_socket, port=5432, user="postgres", autocommit=True) as admin:
        admin.execute(f"CREATE ROLE \"air-flow\" LOGIN PASSWORD '{PASSWORD}'")
        yield admin


@pytest.fixture
def new_host(server, postgresql_programs, tmp_path):
    def new_host(**options):
        name = f"db{next(NUMBERS)}"
        server.execute(f'CREATE DATABASE {name} OWNER "air-flow"')
        (tmp_path / name / "var/lib/lineage-stack").mkdir(parents=True)
        connection = {
            "name": name,
            "owner": "air-flow",
            "login": [f"--host={server.info.host}", "--port=5432", "--username=air-flow"],
            "environment": {"PGPASSWORD": PASSWORD, "PATH": str(postgresql_programs)},
        }
        root = tmp_path / name
        return Job("airflow", "prod", connection, str(root / "backups"), 2, root=str(root), **options)

    return new_host


@pytest.fixture
def sql(server):
    def sql(job, statements):
        login = {"host": server.info.host, "port": 5432, "user": "air-flow", "password": PASSWORD}
        with psycopg.connect(**login, dbname=job.database.name) as connection:
            connection.execute(statements)

    return sql


@pytest.fixture
def job(new_host, sql):
    job = new_host()
    sql(job, AIRFLOW)
    (job.state / "secrets").mkdir()
    for name in ("airflow_fernet_key", "redis_password", "marquez_db_password"):
        (job.state / "secrets" / name).write_text(f"old-{name}\n")
    job.authority.parent.mkdir(parents=True)
    job.authority.write_text("old CA")
    return job


def step(job, which, **options):
    return restore.main(dataclasses.asdict(job), which, **options)


def unpack(job, path, identity=None):
    return step(job, "unpack", path=str(path), name="the backup", identity=identity)


def back(job, name, attempt=None, check_mode=False):
    return way_back.main(dataclasses.asdict(job), name, attempt, False, check_mode)


def secrets(job):
    return {path.name: path.read_text().split() for path in (job.state / "secrets").iterdir()}


def repacked(path, change):
    with tarfile.open(path) as tar:
        members = {member.name: tar.extractfile(member).read() for member in tar}
    manifest = json.loads(members.pop(archive.MANIFEST))
    change(manifest, members)
    with tarfile.open(path, "w") as tar:
        for name, content in {archive.MANIFEST: json.dumps(manifest).encode(), **members}.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return path


def test_backup_comes_back_on_a_new_host_with_its_own_secrets_and_paused_dags(job, new_host):
    path, fresh = take.take(job), new_host()
    assert path.stat().st_mode & 0o777 == 0o600
    assert json.loads((job.state / "last-backup-airflow.json").read_text())["path"] == str(path)
    found = unpack(fresh, path)
    assert (found["manifest"]["version"], found["tables"]) == ("2.11.2", 0)
    step(fresh, "seed")
    assert secrets(fresh) == {
        "airflow_fernet_key": ["old-airflow_fernet_key"],
        "redis_password": ["old-redis_password"],
    }
    assert fresh.authority.read_text() == "old CA"
    assert fresh.authority.stat().st_mode & 0o777 == 0o600
    assert step(fresh, "load", pause=True, confirm=False)["paused"] == ["orders"]
    assert fresh.database.ask(RUNS) == ["first"]
    assert fresh.database.ask("SELECT array_agg(dag_id) FROM dag WHERE NOT is_paused") == ["lineage_canary"]
    assert not list((fresh.state / "restore").iterdir())


def test_restore_over_data_needs_confirmation_and_leaves_nothing_of_a_later_schema(job, sql):
    sql(job, "CREATE EXTENSION pgcrypto; CREATE SCHEMA own; CREATE TABLE own.notes ()")
    path, before = take.take(job), job.database.ask(OBJECTS)
    sql(job, MIGRATION)
    (job.state / "secrets/airflow_fernet_key").write_text("new-key\n")
    unpack(job, path)
    step(job, "seed")
    with pytest.raises(AgentError, match="restore_confirm"):
        step(job, "load", pause=False, confirm=False)
    assert secrets(job)["airflow_fernet_key"] == ["new-key"]
    assert step(job, "load", pause=False, confirm=True)["paused"] == []
    assert job.database.ask(OBJECTS) == before
    assert job.database.ask(RUNS) == ["first"]
    assert job.database.ask("SELECT count(*) FROM dag WHERE is_paused") == 1
    assert secrets(job)["airflow_fernet_key"] == ["old-airflow_fernet_key"]
    assert "new-key" in secrets(job)["airflow_fernet_key.earlier"]


@pytest.mark.parametrize("fault", ["the dump breaks off", "the server refuses a row"])
def test_failed_load_leaves_the_old_data(job, sql, tmp_path, fault):
    sql(job, "INSERT INTO dag SELECT md5(n::text) FROM generate_series(1, 20000) n")
    if fault == "the server refuses a row":
        sql(job, "CREATE FUNCTION ok() RETURNS bool LANGUAGE sql AS 'SELECT current_setting(''row_security'')::bool'")
        sql(job, "ALTER TABLE dag ADD CHECK (ok())")
    dump = tmp_path / "dump"
    job.database.dump(dump)
    if fault == "the dump breaks off":
        os.truncate(dump, dump.stat().st_size // 2)
    sql(job, MIGRATION)
    before = job.database.ask(OBJECTS)
    with pytest.raises(AgentError, match=r"(?s)Nothing was changed.*(end of file|check constraint)"):
        job.database.replace(dump)
    assert (job.database.ask(OBJECTS), job.database.ask(RUNS)) == (before, ["first", "later"])


def test_archive_cut_anywhere_is_refused(job):
    path = take.take(job)
    whole = path.read_bytes()
    for size in [0, 512, len(whole) - 1, len(whole) - 512, *random.Random(1).sample(range(len(whole)), 40)]:
        path.write_bytes(whole[:size])
        with pytest.raises(AgentError, match="truncated"):
            unpack(job, path)
    assert not list((job.state / "restore").iterdir())


def _add_stray(manifest, members):
    members["../stray"] = b""
    manifest["files"]["../stray"] = ""


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, members: members.update({archive.DUMP: b"other"}), "checksum of database.dump"),
        (lambda manifest, members: members.pop("secrets/airflow_fernet_key"), "airflow_fernet_key is missing"),
        (lambda manifest, members: manifest.update(format=2), "has format 2"),
        (lambda manifest, members: manifest.pop("version"), "manifest is incomplete"),
        (lambda manifest, members: manifest.update(component="marquez"), "Give it as restore_marquez"),
        (_add_stray, "does not belong"),
    ],
)
def test_altered_archive_is_refused(job, change, message):
    with pytest.raises(AgentError, match=message):
        unpack(job, repacked(take.take(job), change))


def test_dump_of_a_newer_postgresql_is_refused(job):
    unpack(job, repacked(take.take(job), lambda manifest, members: manifest.update(pg_dump=99)))
    with pytest.raises(AgentError, match="Restore onto PostgreSQL 99"):
        step(job, "load", pause=True, confirm=True)


def test_client_older_than_the_server_is_named(job, monkeypatch):
    monkeypatch.setattr(Database, "client_version", lambda self: 9)
    with pytest.raises(AgentError, match=f"is 9, .* Install postgresql-client-{job.database.server_version()}"):
        take.take(job)


@needs("age")
def test_encrypted_archive_opens_only_whole_and_with_its_key(job):
    key, other = (subprocess.run(["age-keygen"], capture_output=True, text=True).stdout for _ in range(2))
    recipient = subprocess.check_output(["age-keygen", "-y"], input=key, text=True).strip()
    path = take.take(dataclasses.replace(job, recipients=[recipient]))
    assert b"old-airflow_fernet_key" not in path.read_bytes()
    assert (os.listdir(job.folder), path.stat().st_mode & 0o777) == ([path.name], 0o600)
    assert unpack(job, path, key)["manifest"]["component"] == "airflow"
    for identity, message in ((None, "is encrypted"), (other, "another key"), (key.replace("KEY-1", "KEY-"), "no age")):
        with pytest.raises(AgentError, match=message) as refusal:
            unpack(job, path, identity)
        assert key.strip()[-20:] not in str(refusal.value)
    os.truncate(path, path.stat().st_size - 1)
    with pytest.raises(AgentError, match="truncated"):
        unpack(job, path, key)


def test_retention_counts_only_this_environments_regular_archives(job):
    kept = [
        "airflow-prod-20200103T000000Z.tar.age",
        "airflow-prod-20200101T000000Z-before-rollback.tar",
        "airflow-prod-eu-20200101T000000Z.tar",
        "marquez-prod-20200101T000000Z.tar",
    ]
    Path(job.folder).mkdir()
    for name in [*kept, "airflow-prod-20200101T000000Z.tar", "airflow-prod-20200102T000000Z.tar"]:
        Path(job.folder, name).touch()
    path = take.take(job)
    assert set(os.listdir(job.folder)) == {*kept, path.name}


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ("DROP TABLE dag_run, dag, lineage_stack_state", "is empty"),
        ("UPDATE lineage_stack_state SET value = '3.3.2'", "migration to Airflow 3.3.2 has not ended"),
    ],
)
def test_useless_backup_is_not_taken(job, sql, statements, message):
    sql(job, statements)
    with pytest.raises(AgentError, match=message):
        take.take(job)
    assert not (job.state / "last-backup-airflow.json").exists()


@needs("rsync")
def test_copies_leave_by_rsync_and_by_command(job, tmp_path):
    command = ["cp", "--target-directory", str(tmp_path)]
    path = take.take(dataclasses.replace(job, copy_to=str(tmp_path / "far away"), command=command))
    for copy in (tmp_path / "far away" / path.name, tmp_path / path.name):
        assert (copy.read_bytes(), copy.stat().st_mode & 0o777) == (path.read_bytes(), 0o600)


def test_timer_goes_on_after_one_failure_and_fails(job, tmp_path, capsys):
    jobs = {
        "airflow": dataclasses.replace(job, command=["false"]),
        "marquez": dataclasses.replace(job, component="marquez"),
    }
    config = tmp_path / "backup.json"
    config.write_text(json.dumps({name: dataclasses.asdict(each) for name, each in jobs.items()}))
    assert cli.main(["backup", "--config", str(config)]) == 2
    assert "is a good backup, but it is only on this host. Check backup_command" in capsys.readouterr().err
    assert sorted(name.partition("-")[0] for name in os.listdir(job.folder)) == ["airflow", "marquez"]


def test_way_back_is_saved_once_names_later_runs_and_keeps_what_it_discards(job, sql, new_host):
    with pytest.raises(AgentError, match="needs no migration"):
        back(job, "compared")
    assert back(job, "saved", "one", check_mode=True)["changed"]
    assert not (job.state / "rollback").exists()
    assert back(job, "saved", "one")["changed"]
    assert back(job, "compared")["runs"] == []
    sql(job, f"{MIGRATION} UPDATE dag_run SET state = 'failed', end_date = clock_timestamp() WHERE run_id = 'first'")
    assert not back(job, "saved", "one")["changed"]
    found = back(job, "compared")
    assert found["runs"] == ["orders later (success)", "orders first (failed)"]
    assert (found["attempt"], found["version"], found["run_count"]) == ("one", "2.11.2", 2)
    safety = back(job, "loaded")["safety_backup"]
    assert job.database.ask(RUNS) == ["first"]
    assert unpack(new_host(), safety)["manifest"]["version"] == "3.3.2"
    back(job, "absent")
    with pytest.raises(AgentError, match="rolled back already"):
        back(job, "compared")


def test_next_upgrade_replaces_the_way_back_but_a_half_migrated_database_never_does(job, sql):
    back(job, "saved", "one")
    sql(job, MIGRATION)
    assert back(job, "saved", "two")["changed"]
    sql(job, "UPDATE lineage_stack_state SET value = '3.4.0' WHERE name = 'migrating'")
    assert not back(job, "saved", "three")["changed"]
    assert back(job, "compared")["version"] == "3.3.2"
    assert [path.name for path in job.state.glob("rollback/*/*.tar")] == ["airflow-two.tar"]
