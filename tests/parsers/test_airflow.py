"""From an inventory, through Ansible and the templates, to the readers of each Airflow that has a lock."""

import json
import subprocess
from pathlib import Path

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import paths
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.hosts import Stack
from ansible_collections.lineage.stack.plugins.plugin_utils.roles.airflow import database
from texts import texts, values

AGENT = Path(__file__).parents[2] / "agent/src"
PASSWORD = "".join(texts(0)) + "."
OPTIONS = {
    "custom": {f"option_{index}": text for index, text in enumerate(values(300))},
    "providers.odbc": {f"password_{index}": text for index, text in enumerate(values(50))},
}
ENVIRONMENT = {f"V{index}": text for index, text in enumerate(values(200))}
TOKENS = [text for text in texts(20) if all("!" <= character <= "~" for character in text)]


@pytest.fixture(scope="module")
def read(release, render):
    variables = {
        "airflow_version": release.name,
        "airflow_config": OPTIONS,
        "airflow_env": ENVIRONMENT,
        "airflow_executor": "celery",
        "airflow_database": {"host": "2001:db8::5", "user": "me@corp", "password": PASSWORD},
        "airflow_smtp": {"host": "example.com", "sender": "a@example.com", "password": PASSWORD},
        "redis_password": PASSWORD,
        "openlineage_connections": {
            f"c{index}": {"url": "https://example.com", "token": token} for index, token in enumerate(TOKENS)
        },
        "airflow_lineage": {"delivery": "direct", "connection": [f"c{index}" for index in range(len(TOKENS))]},
    }
    folder = render("airflow.yml", "airflow", variables)
    config = folder / "airflow.cfg"
    config.write_text(
        config.read_text()
        .replace(str(paths.AIRFLOW_CONFIG), str(folder))
        .replace(str(paths.AIRFLOW_LOGS), str(folder / "logs"))
    )

    host = Stack({"airflow": ["one"]}, lambda _name: {}).host("one")
    login = {"user": "me", "host": "2001:db8::5", "port": 5432, "dbname": "airflow", "sslmode": "require"}
    question = {
        "options": OPTIONS,
        "databases": [database.url("postgresql", login | {"password": text}) for text in texts(300)],
        "brokers": [database.broker_url(host, text) for text in texts(300)],
    }
    # The first line is what the command airflow does on a host.
    launcher = """set -a; . ./airflow.env
        AIRFLOW_HOME=$PWD HOME=$PWD AIRFLOW_CONFIG=$PWD/airflow.cfg OPENLINEAGE_CONFIG=$PWD/openlineage.yml
        PYTHONPATH=$0 exec "$@" """
    command = ["/bin/sh", "-c", launcher, AGENT, release / "bin/python", Path(__file__).with_name("read_as_airflow.py")]
    done = subprocess.run(command, input=json.dumps(question), cwd=folder, env={}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "answer.json").read_text()) | {"file": config.read_text()}


def test_any_option_comes_back_from_the_file_or_the_environment(read):
    assert read["options"] == OPTIONS
    assert "%%" in read["file"]
    assert "password_" not in read["file"]


def test_any_environment_value_comes_back(read):
    assert {name: read["environment"][name] for name in ENVIRONMENT} == ENVIRONMENT


def test_a_password_reaches_each_of_its_readers(read):
    assert [read["broker"], read["canary"], read["smtp"], read["database"]["password"]] == [PASSWORD] * 4
    assert (read["database"]["username"], read["database"]["host"]) == ("me@corp", "2001:db8::5")


def test_any_token_comes_back_from_openlineage_yml(read):
    assert sorted(read["tokens"]) == sorted(f"Bearer {token}" for token in TOKENS)


@pytest.mark.parametrize("parser", ["SQLAlchemy", "libpq", "Airflow", "Celery"])
def test_any_password_comes_back_from_a_url(read, parser):
    assert read["urls"][parser] == texts(300)
