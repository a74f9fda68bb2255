"""airflow_remote_logs and airflow_secrets_backend under each Airflow and its real providers. moto plays AWS."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import vault
from real_airflow import ADMIN, ROOT, Airflow
from test_in_airflow import free_port
from test_runs_with_scheduler import Running, until

from ansible_collections.lineage.stack.plugins.module_utils.verify.airflow import AirflowApi, DagRun
from ansible_collections.lineage.stack.plugins.module_utils.verify.clock import Deadline
from ansible_collections.lineage.stack.plugins.module_utils.verify.errors import BrokenHop
from ansible_collections.lineage.stack.plugins.module_utils.verify.remote_logs import await_logs
from ansible_collections.lineage.stack.plugins.plugin_utils.roles.airflow import config, remote_logs, secrets_backend
from lineage_agent.base.answer import MARK

pytestmark = pytest.mark.extended

TEAM = ROOT / "molecule/team"
UV = Path(sys.executable).with_name("uv")
FOLDER = "s3://team-logs/airflow"


@pytest.fixture(scope="module")
def aws(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("aws"), free_port()
    subprocess.run([UV, "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run([UV, "pip", "install", "-q", "--python", folder, "-r", TEAM / "aws_requirements.txt"], check=True)
    command = [folder / "bin/python", TEAM / "aws.py", str(port), folder / "keys.json"]
    with subprocess.Popen(command, env={"AWS_EC2_METADATA_DISABLED": "true"}, stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: (folder / "keys.json").exists() or process.poll() is not None)
            keys = json.loads((folder / "keys.json").read_text())
            yield {"endpoint": f"http://127.0.0.1:{port}", "region": "us-east-1", **keys}
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def in_vault(tmp_path_factory):
    with vault.serving(json.loads((TEAM / "aws_secrets.json").read_text()), tmp_path_factory.mktemp("vault")) as url:
        yield {"type": "vault", "endpoint": url}


@pytest.fixture(scope="module")
def airflow(release, postgresql_socket, tmp_path_factory):
    """In an environment of its own, since the other tests share the release."""
    own = tmp_path_factory.mktemp("providers") / release.name
    subprocess.run([UV, "venv", "-q", "--python", sys.executable, own], check=True)
    pins = subprocess.run([UV, "pip", "freeze", "--python", release], check=True, capture_output=True).stdout
    providers = [f"apache-airflow-providers-{name}" for name in ("amazon", "hashicorp")]
    subprocess.run([UV, "pip", "install", "-q", "--python", own, "-r", "-", *providers], input=pins, check=True)
    found = Airflow(own, tmp_path_factory.mktemp("home"), postgresql_socket)
    found.env["AWS_EC2_METADATA_DISABLED"] = "true"
    return found


def environment(airflow, **variables):
    host = airflow.host(**variables)
    parts = remote_logs.options(host) | secrets_backend.options(host)
    found = {f"AIRFLOW__{name}__{key}".upper(): config.text(parts[name][key]) for name in parts for key in parts[name]}
    found |= remote_logs.environment(host)
    assert host.stack.faults() == []
    return found


def check(airflow, connections=(), **stores):
    """The error, which must hold no key, or None."""
    env = environment(airflow, **{f"airflow_{name}": value for name, value in stores.items()})
    request = json.dumps({"stores": list(stores), "connections": connections, "host": "one"})
    error = json.loads(airflow.run("-m", f"{ADMIN}.remote_check", stdin=request, **env).rpartition(MARK)[2]).get(
        "error"
    )
    keys = [store.get(name) for store in stores.values() for name in ("access_key", "secret_key", "token", "secret_id")]
    assert not [key for key in keys if key and key in (error or "")]
    return error


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"url": "s3://other-logs"}, "NoSuchBucket"),
        ({"access_key": "MADEUPKEYID"}, "InvalidAccessKeyId"),
        ({"secret_key": "MADEUP-wrong"}, "SignatureDoesNotMatch"),
        ({"access_key": None, "secret_key": None}, "give the host a role"),
    ],
)
def test_a_wrong_bucket_or_key_is_named(airflow, aws, change, cause):
    assert cause in check(airflow, remote_logs={"url": FOLDER, **aws, **change})


def test_the_logs_may_take_a_connection_that_is_not_stored_yet(airflow, aws):
    logs = {"url": FOLDER, "connection": "store"}
    assert "no such connection" in check(airflow, remote_logs=logs)
    declared = {"id": "store", "type": "aws", "login": aws["access_key"], "password": aws["secret_key"]}
    assert check(airflow, [declared | {"extra": {"endpoint_url": aws["endpoint"]}}], remote_logs=logs) is None


def test_secrets_manager_must_accept_the_key(airflow, aws):
    assert check(airflow, secrets_backend={"type": "aws", **aws}) is None
    wrong = {"type": "aws", **aws, "secret_key": "MADEUP-wrong"}
    assert "cannot read from its secrets backend" in check(airflow, secrets_backend=wrong)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"token": "MADEUP-expired"}, "refuses the token"),
        ({"role_id": vault.ROLE, "secret_id": "MADEUP-wrong"}, "invalid role or secret ID"),
        ({"token": vault.TOKEN, "mount": "other"}, "no KV engine at the mount other"),
        ({"token": vault.TOKEN, "mount": "old"}, "has version 1"),
        ({"token": vault.TOKEN, "prefix": "other"}, "policy does not allow"),
    ],
)
def test_a_wrong_login_mount_or_prefix_of_vault_is_named(airflow, in_vault, given, cause):
    assert cause in check(airflow, secrets_backend=in_vault | given)


def test_the_import_test_names_the_backend_that_a_dag_could_not_read(airflow, in_vault, tmp_path):
    shutil.copy(TEAM / "partner.py", tmp_path)

    def errors(token):
        env = environment(airflow, airflow_secrets_backend=in_vault | {"token": token})
        request = {"variables": {}, "connections": []}
        return airflow.ask(f"{ADMIN}.import_test", request, AIRFLOW__CORE__DAGS_FOLDER=str(tmp_path), **env)["errors"]

    assert errors(vault.TOKEN) == {}
    assert "refuses the token" in errors("MADEUP-expired")["The likely cause"]


def test_vault_takes_a_token_and_an_engine_of_version_1(airflow, in_vault):
    given = {"token": f"{vault.TOKEN}\n", "mount": "old", "options": {"kv_engine_version": 1}}
    assert check(airflow, secrets_backend=in_vault | given) is None


def test_a_task_logs_to_the_bucket_and_its_events_hide_what_came_from_vault(airflow, aws, in_vault):
    stores = {
        "remote_logs": {"url": f"{FOLDER}/", **aws},
        "secrets_backend": in_vault | {"role_id": vault.ROLE, "secret_id": vault.SECRET},
    }
    assert check(airflow, **stores) is None
    airflow.env |= environment(airflow, **{f"airflow_{name}": value for name, value in stores.items()})
    with ExitStack() as stack:
        running = Running(airflow, stack)
        shutil.copy(TEAM / "partner.py", airflow.home / "dags")
        airflow.run("-m", "airflow", "dags", "reserialize")
        running.trigger("partner", "a")
        running.trigger("plain", "a")
        until(lambda: {running.states().get((dag, "a", None)) for dag in ("partner", "plain")} == {"FAIL", "COMPLETE"})
        until(lambda: running.states().get(("partner.call", "a", 1)) == "FAIL")

        api = AirflowApi({"url": f"http://127.0.0.1:{running.port}", "token": running.token}, Deadline(120))
        api.connect()
        run = DagRun.of("plain", "a", api.dag_run("plain", "a"), api.task_instances("plain", "a"))
        await_logs(api, run, FOLDER, {}, Deadline(60))
        with pytest.raises(BrokenHop, match="does not show the log of work"):
            await_logs(api, run, "s3://team-logs/air", {}, Deadline(1))
        shutil.rmtree(airflow.home / "logs/dag_id=plain")
        assert any("Successfully emitted OpenLineage" in line for line in api.log("plain", "a", run.tasks[0]))
        log = "\n".join(api.log("partner", "a", api.task_instances("partner", "a")[0]))

    events = running.file.read_text()
    for text in (events, log):
        assert "Northwind refuses *** and ***, 34 signs" in text
        assert not [secret for secret in ("MADEUP", aws["secret_key"]) if secret in text]
    assert "team-logs" not in events
