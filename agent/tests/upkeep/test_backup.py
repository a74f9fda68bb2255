"""Backups, restores and rollback points, on a real PostgreSQL that is reached as an external one is."""

import dataclasses
import io
import json
import os
import random
import shutil
import subprocess
import tarfile
from datetime import datetime
from itertools import count
from pathlib import Path

import psycopg
import pytest

from lineage_agent import cli
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup import archive, restore, rollback_point, take
from lineage_agent.upkeep.backup.job import Job
from lineage_agent.upkeep.backup.postgres import Database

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
CREATE TYPE mood AS ENUM ('fine'); CREATE TYPE pair AS (a int); CREATE SEQUENCE counter;
CREATE TABLE added (id int GENERATED ALWAYS AS IDENTITY, mood mood, dag_id text REFERENCES dag);
CREATE VIEW seen AS TABLE added; CREATE MATERIALIZED VIEW kept AS TABLE added;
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
        admin.execute("CREATE ROLE reader; CREATE ROLE analyst")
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


@pytest.fixture
def local(job, server):
    """The same database as a host reaches its own: as the superuser. Returns the job, and a way to run SQL."""
    login = [*job.connection["login"][:2], "--username=postgres"]
    with psycopg.connect(server.info.dsn, dbname=job.database.name, autocommit=True) as connection:
        yield dataclasses.replace(job, connection=job.connection | {"login": login}), connection.execute


@pytest.fixture
def login_key(job, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    folder = Path(job.root, "etc/lineage-stack/backup")
    folder.mkdir()
    shutil.copy(tmp_path / "key.pub", folder / "login-keys")
    return (tmp_path / "key").read_text()


def restored(job, path, **options):
    unpack(job, path)
    return step(job, "load", pause=False, confirm=True, **options)


def step(job, which, **options):
    return restore.main(dataclasses.asdict(job), which, **options)


def unpack(job, path, identity=None):
    return step(job, "unpack", path=str(path), name="the backup", identity=identity)


def back(job, name, attempt=None, check_mode=False):
    return rollback_point.main(dataclasses.asdict(job), name, attempt, False, check_mode)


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


def test_many_backups_in_a_day_do_not_push_an_older_day_out(job):
    kept = [
        "airflow-prod-20200103T000000Z.tar.age",
        "airflow-prod-20200103T120000Z.tar",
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
@needs("age")
def test_copies_leave_encrypted_to_the_login_keys_and_the_archive_stays_plain(job, login_key, tmp_path):
    (tmp_path / "upload").mkdir()
    command = ["cp", "--target-directory", str(tmp_path / "upload")]
    job = dataclasses.replace(job, copy_to=str(tmp_path / "far away"), command=command)
    path = take.take(job)
    copies = [*tmp_path.glob("far away/*"), *tmp_path.glob("upload/*")]
    assert [b"old-airflow_fernet_key" in each.read_bytes() for each in (path, *copies)] == [True, False, False]
    for copy in copies:
        assert (copy.name, copy.stat().st_mode & 0o777) == (f"{path.name}.age", 0o600)
        assert unpack(job, copy, login_key)["manifest"]["component"] == "airflow"
    assert os.listdir(job.folder) == [path.name]
    assert json.loads((job.state / "last-backup-airflow.json").read_text())["copies"] == [job.copy_to, "backup_command"]


def test_no_copy_leaves_without_a_key(job, tmp_path):
    (tmp_path / "upload").mkdir()
    with pytest.raises(AgentError, match=r"only on this host.*Set backup_recipients"):
        take.take(dataclasses.replace(job, command=["cp", "--target-directory", str(tmp_path / "upload")]))
    assert not os.listdir(tmp_path / "upload")


@needs("age")
def test_copy_for_the_controller_is_encrypted(job, login_key):
    result = take.main(dataclasses.asdict(job), False, encrypted_copy=True)
    copy = Path(result["encrypted"])
    assert (str(copy), copy.stat().st_mode & 0o777) == (f"{result['path']}.age", 0o600)
    assert archive.is_encrypted(copy)
    assert unpack(job, copy, login_key)["foreign"] is None
    encrypting = dataclasses.replace(job, recipients=job.login_keys())
    result = take.main(dataclasses.asdict(encrypting), False, encrypted_copy=True)
    assert result["encrypted"] == result["path"]
    assert archive.checksum(Path(result["path"])) == result["sha256"]


@needs("age")
def test_one_failed_copy_does_not_stop_the_next(job, login_key, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(AgentError, match=r"a copy of it failed\. Check backup_copy_to"):
        take.take(dataclasses.replace(job, copy_to=str(tmp_path / "file/below"), command=["true"]))
    assert json.loads((job.state / "last-backup-airflow.json").read_text())["copies"] == ["backup_command"]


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
    back(job, "loaded")  # as after a kill
    assert json.loads((job.state / "rolled-back-airflow.json").read_text()) == {"version": "3.3.2"}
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


def test_restore_archives_what_it_replaces(job, sql, new_host):
    path = take.take(job)
    sql(job, MIGRATION)
    restored(job, path)
    (safety,) = Path(job.folder).glob("*-before-restore.tar")
    other = new_host()
    assert restored(other, safety)["safety_backup"] is None
    assert other.database.ask(RUNS) == ["first", "later"]


def test_restore_that_cannot_archive_first_needs_the_word(job, sql, local):
    path = take.take(job)
    sql(job, MIGRATION)
    local[1]("CREATE SCHEMA closed; CREATE TABLE closed.unreadable ()")
    with pytest.raises(AgentError, match=r"(?s)permission denied.*stack_allow=no_archive"):
        restored(job, path)
    assert job.database.ask(RUNS) == ["first", "later"]
    assert restored(job, path, no_archive=True)["safety_backup"] is None
    assert job.database.ask(RUNS) == ["first"]


@pytest.mark.parametrize(
    ("then", "now", "environment", "sign"),
    [
        ({}, {}, "staging", "its environment is prod"),
        ({"installation": "a"}, {"installation": "b"}, "prod", "its id is a"),
        ({"secrets/airflow_jwt_secret": "a"}, {"secrets/airflow_jwt_secret": "b", "installation": "b"}, "prod", "jwt"),
        ({"secrets/airflow_jwt_secret": "a"}, {"installation": "b", "secrets/airflow_fernet_key": "b"}, "prod", None),
        ({"installation": "a", "secrets/airflow_jwt_secret": "a"}, {"secrets/airflow_jwt_secret": "b"}, "prod", None),
    ],
)
def test_another_installations_archive_is_recognised(job, then, now, environment, sign):
    for name, text in then.items():
        (job.state / name).write_text(text)
    path = take.take(job)
    for name, text in now.items():
        (job.state / name).write_text(text)
    found = unpack(dataclasses.replace(job, environment=environment), path)["foreign"]
    assert sign in found if sign else found is None


def test_host_takes_the_archives_id_only_if_it_has_none(job, new_host):
    fresh = new_host()
    unpack(fresh, take.take(job))
    step(fresh, "seed", installation="first")
    step(fresh, "seed", installation="second")
    assert fresh.installation() == "first"


REPORTS = """
CREATE SCHEMA "My reports" AUTHORIZATION analyst; GRANT SELECT, REFERENCES ON dag, dag_run TO analyst;
GRANT USAGE ON dag_run_id_seq TO analyst; SET ROLE analyst; SET search_path = "My reports", public;
CREATE TABLE notes (id int DEFAULT nextval('dag_run_id_seq'), dag_id text REFERENCES dag, note text);
INSERT INTO notes VALUES (1, 'orders', 'kept'), (2, 'newer', 'its DAG is not in the dump');
CREATE VIEW top AS SELECT ''::text AS run_id;
CREATE VIEW runs WITH (security_barrier) AS SELECT run_id FROM dag_run; COMMENT ON VIEW runs IS 'All runs';
CREATE OR REPLACE VIEW top AS TABLE runs; GRANT SELECT ON top TO reader;
CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM top; CREATE UNIQUE INDEX ON counted (count);
CREATE FUNCTION dags() RETURNS SETOF dag LANGUAGE sql AS 'TABLE dag'; RESET ROLE;
"""


def definitions(job, schema):
    command = ["pg_dump", "--schema-only", f"--schema={schema}", *job.connection["login"], job.database.name]
    lines = subprocess.check_output(command, env=job.connection["environment"], text=True).splitlines()
    return sorted(line for line in lines if not line.startswith("\\"))


def test_schema_that_is_not_in_the_archive_stays_whole(local):
    job, execute = local
    path = take.take(job)
    execute(f"INSERT INTO dag VALUES ('newer'); INSERT INTO dag_run (run_id) VALUES ('later'); {REPORTS}")
    before = definitions(job, '"My reports"')
    restored(job, path)
    assert job.database.ask('SELECT count(*) FROM "My reports".notes') == 2
    assert job.database.ask('SELECT count FROM "My reports".counted') == 1
    after = definitions(job, '"My reports"')
    assert [line.replace(" NOT VALID", "") for line in after] == before != after


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("CREATE TABLE other.feelings (mood mood)", "would be lost.*other.feelings.mood"),
        ("CREATE VIEW other.newer AS SELECT id FROM added", "view other.newer does not fit the dump"),
    ],
)
def test_restore_that_would_cost_another_schema_something_changes_nothing(job, sql, statement, message):
    path = take.take(job)
    sql(job, f"{MIGRATION} CREATE SCHEMA other; {statement}")
    before = job.database.ask(OBJECTS)
    with pytest.raises(AgentError, match=f"(?s)Nothing was changed.*{message}"):
        restored(job, path)
    assert (job.database.ask(OBJECTS), job.database.ask(RUNS)) == (before, ["first", "later"])


GRANTS = """
GRANT SELECT ON dag TO reader WITH GRANT OPTION; GRANT SELECT (run_id), UPDATE (state) ON dag_run TO reader;
GRANT USAGE ON dag_run_id_seq TO reader; GRANT USAGE ON SCHEMA own TO reader; GRANT INSERT ON own.notes TO PUBLIC;
ALTER DEFAULT PRIVILEGES FOR ROLE "air-flow" IN SCHEMA public, own GRANT SELECT ON TABLES TO analyst;
"""


def test_live_grants_and_owners_stay_and_a_revoked_grant_does_not_return(local, sql):
    job, execute = local
    sql(job, "CREATE SCHEMA own; CREATE TABLE own.notes (id serial); GRANT ALL ON lineage_stack_state TO reader")
    execute("CREATE SCHEMA theirs AUTHORIZATION analyst CREATE TABLE notes (id serial)")
    path = take.take(job)
    execute(f"REVOKE ALL ON lineage_stack_state FROM reader; {GRANTS}")
    before = definitions(job, "public|own|theirs")
    restored(job, path)
    assert definitions(job, "public|own|theirs") == before


def test_empty_database_gets_the_archives_grants_for_roles_that_exist(local, sql, new_host):
    job, execute = local
    sql(job, "CREATE SCHEMA own; CREATE TABLE own.notes ()")
    execute(f"CREATE ROLE departed; GRANT ALL ON dag TO departed; {GRANTS}")
    path, fresh = take.take(job), new_host()
    execute("DROP OWNED BY departed; DROP ROLE departed")
    restored(fresh, path)
    assert definitions(fresh, "public|own") == definitions(job, "public|own")


@pytest.fixture
def marquez(new_host, sql):
    job = dataclasses.replace(new_host(), component="marquez")
    sql(job, "CREATE TABLE lineage_events (event jsonb, event_time timestamptz, created_at timestamptz)")
    sql(job, """INSERT INTO lineage_events VALUES ('"dumped"', now(), now() - interval '1 hour')""")
    return job


LATER_EVENTS = r"""INSERT INTO lineage_events VALUES
    ('"second"', now(), '2999-01-02Z'), ('{"sql": "a\nb \\ é"}', now(), '2999-01-01Z')"""


def salvage(job):
    events = [json.loads(line) for path in job.state.glob("resend/*") for line in path.read_bytes().splitlines()]
    notice = job.state / "marquez-restored.json"
    return events, json.loads(notice.read_text())["since"] if notice.exists() else None


@pytest.mark.parametrize("operation", ["restore", "rollback"])
def test_events_since_the_dump_are_saved_in_order(marquez, sql, operation):
    path = take.take(marquez)
    back(marquez, "saved", "one")
    sql(marquez, LATER_EVENTS)
    restored(marquez, path) if operation == "restore" else back(marquez, "loaded")
    newest = datetime.fromisoformat("2999-01-02T00:00Z").timestamp()
    assert salvage(marquez) == ([{"sql": "a\nb \\ é"}, "second"], newest - 600)


@pytest.mark.parametrize(
    ("damage", "saved"), [("TRUNCATE lineage_events", 2), ("ALTER TABLE lineage_events RENAME event TO lost", 0)]
)
def test_relays_go_back_to_the_dump_if_the_old_database_does_not(marquez, sql, damage, saved):
    path = take.take(marquez)
    sql(marquez, f"{damage}; {LATER_EVENTS}")
    dumped = datetime.fromisoformat(unpack(marquez, path)["manifest"]["database_time"]).timestamp()
    restored(marquez, path)
    events, since = salvage(marquez)
    assert (len(events), since) == (saved, int(dumped) - 600)


def test_nothing_is_sent_again_after_a_failed_load_or_when_it_is_switched_off(marquez, sql):
    path = take.take(marquez)
    sql(marquez, f"{LATER_EVENTS}; CREATE SCHEMA other; CREATE TABLE other.held (event lineage_events)")
    with pytest.raises(AgentError, match="would be lost"):
        restored(marquez, path)
    sql(marquez, "DROP TABLE other.held")
    restored(marquez, path, resend=False)
    assert salvage(marquez) == ([], None)
