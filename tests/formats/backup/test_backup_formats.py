"""What version 0.1.0 archived of a small made-up database. Its code made the files beside this one: never edit them."""

import dataclasses
import json
import shutil
from itertools import count
from pathlib import Path

import psycopg
import pytest

from lineage_agent.upkeep.backup import restore, rollback_point
from lineage_agent.upkeep.backup.job import Job

HERE = Path(__file__).parent
NUMBERS = count()
RUNS = "SELECT array_agg(run_id) FROM dag_run"


@pytest.fixture(scope="module")
def server(postgresql_socket):
    with psycopg.connect(host=postgresql_socket, port=5432, user="postgres", autocommit=True) as admin:
        admin.execute("CREATE ROLE airflow; CREATE ROLE reader")
        yield admin


@pytest.fixture
def job(server, postgresql_programs, tmp_path):
    name = f"db{next(NUMBERS)}"
    server.execute(f"CREATE DATABASE {name} OWNER airflow")
    login = [f"--host={server.info.host}", "--port=5432", "--username=postgres"]
    connection = {"name": name, "owner": "airflow", "login": login, "environment": {"PATH": str(postgresql_programs)}}
    job = Job("airflow", "prod", connection, str(tmp_path / "backups"), 14, root=str(tmp_path))
    job.state.mkdir(parents=True)
    return job


@pytest.mark.parametrize("name", ["plain.tar", "encrypted.tar.age"])
def test_archive_is_restored_on_a_host_that_has_an_id(job, name):
    if name.endswith(".age") and not shutil.which("age"):
        pytest.skip("age is not installed")
    (job.state / "installation").write_text("given-later\n")
    request, identity = dataclasses.asdict(job), (HERE / "sample-identity.txt").read_text()
    found = restore.main(request, "unpack", path=str(HERE / name), name=name, identity=identity)
    assert (found["manifest"]["version"], found["foreign"]) == ("2.11.2", None)
    assert restore.main(request, "load", pause=True, confirm=False)["paused"] == ["orders"]
    assert job.database.ask(RUNS) == ["größe"]
    assert job.database.ask("has_table_privilege('reader', 'dag', 'SELECT')")
    assert (job.state / "secrets/airflow_fernet_key").read_text() == "sample-airflow_fernet_key\n"
    assert job.authority.read_text() == "sample CA\n"


def test_rollback_returns_to_the_recorded_dump(job, server):
    folder = Path(shutil.copytree(HERE / "airflow-database", job.state / "rollback/airflow-database"))
    record = json.loads((folder / "record.json").read_text())
    (folder / "record.json").write_text(json.dumps(record | {"path": str(folder / Path(record["path"]).name)}))
    with psycopg.connect(host=server.info.host, port=5432, user="postgres", dbname=job.database.name) as upgraded:
        upgraded.execute("""
            CREATE TABLE lineage_stack_state AS SELECT 'version' AS name, '3.3.2' AS value;
            CREATE TABLE dag_run AS SELECT 'orders' AS dag_id, 'later' AS run_id, 'success' AS state,
              timestamptz '2999-01-01' AS queued_at, now() AS start_date, now() AS end_date""")
    found = rollback_point.main(dataclasses.asdict(job), "compared", None, True, False)
    assert (found["version"], found["runs"]) == ("2.11.2", ["orders later (success)"])
    assert rollback_point.main(dataclasses.asdict(job), "loaded", None, True, False)["paused"] == ["orders"]
    assert job.database.ask(RUNS) == ["größe"]
