"""Task logs in S3 and secrets from Secrets Manager, both played by moto on the host."""

import json
import shutil

import pytest
import yaml

from stack import wait_for

FOLDER = "s3://team-logs/airflow"
WITH_PROOF = ("--tags", "airflow,verify", "--skip-tags", "verify_engines")
IN_THE_BUCKET = """
import json, boto3
keys = json.load(open("/run/aws/keys.json"))
session = boto3.Session(keys["access_key"], keys["secret_key"], region_name="us-east-1")
found = session.client("s3", endpoint_url="http://127.0.0.1:9000").list_objects_v2(Bucket="team-logs")
print(*(item["Key"] for item in found["Contents"]))
"""


@pytest.fixture(scope="module")
def keys(stack):
    stack.play(stack.folder / "aws.yml")
    yield json.loads(wait_for("moto", lambda: stack.run("solo", "cat /run/aws/keys.json", check=False), 60))
    stack.run("solo", "systemctl disable --now aws.service")


@pytest.fixture(scope="module")
def variables(stack, keys, tmp_path_factory):
    repository = shutil.copytree(stack.folder / "repository", tmp_path_factory.mktemp("team") / "repository")
    shutil.copy(stack.folder / "partner.py", repository / "dags")
    own = yaml.safe_load((stack.folder / "inventory/group_vars/all/base.yml").read_text()).get("airflow_env", {})
    aws = {"endpoint": "http://127.0.0.1:9000", "region": "us-east-1", **keys}
    return {
        "airflow_dags": {"path": str(repository)},
        "airflow_env": own | {"AWS_EC2_METADATA_DISABLED": "true"},
        "airflow_remote_logs": {"url": FOLDER, **aws},
        "airflow_secrets_backend": {"type": "aws", **aws},
    }


@pytest.fixture(scope="module")
def deployed(stack, variables):
    try:
        yield stack.play("site", *WITH_PROOF, "--diff", "-v", variables=variables)
    finally:
        stack.play("site", "--tags", "airflow")
    assert not stack.run("solo", "grep -il 'team-logs\\|SecretsManager' /etc/airflow/airflow.*", check=False)


def test_a_wrong_key_fails_the_play_with_its_cause_and_leaves_airflow_alone(stack, variables):
    before = stack.invocations("solo"), stack.run("solo", "cat /etc/airflow/airflow.cfg")
    wrong = variables | {"airflow_remote_logs": variables["airflow_remote_logs"] | {"secret_key": "MADEUP-wrong"}}
    play = stack.play("site", "--tags", "airflow", variables=wrong, fails=True)
    assert f"cannot keep task logs in {FOLDER}" in play.text
    assert "SignatureDoesNotMatch" in play.text
    assert "MADEUP-wrong" not in play.output
    assert (stack.invocations("solo"), stack.run("solo", "cat /etc/airflow/airflow.cfg")) == before


def test_after_a_green_play_the_log_of_the_canary_is_in_the_bucket(stack, deployed):
    env = ["env", "PYTHONPATH=/opt/aws/packages", "AWS_EC2_METADATA_DISABLED=true"]
    assert "airflow/dag_id=lineage_canary/run_id=verify_" in stack.run("solo", [*env, "python3", "-c", IN_THE_BUCKET])


def test_no_key_is_in_the_open(stack, deployed, keys):
    search = "find /etc /opt/airflow/code /var/log /var/lib/airflow -type f -perm -o=r -exec cat {} +"
    readable = f"{{ {search}; journalctl -o cat; ps -eww -o args; }} 2>/dev/null"
    assert stack.run("solo", f"{readable} | grep -ac airflow") != "0"
    stack.write("solo", "/run/aws/patterns", "\n".join(keys.values()))
    assert stack.run("solo", f"{readable} | grep -acFf /run/aws/patterns", check=False) == "0"
    assert not [key for key in keys.values() if key in deployed.output]


def test_a_task_gets_its_secrets_from_the_backend_and_its_lineage_hides_them(stack, airflow, graph, deployed):
    wait_for("the DAG", lambda: stack.airflow_sql("solo", "SELECT 1 FROM dag WHERE dag_id = 'partner'"))
    run_id = airflow.trigger("partner")
    assert airflow.finish(run_id) == "failed"
    wait_for("its last event", lambda: [run for run in graph.runs("partner.call") if run["state"] == "FAILED"])
    events = stack.marquez_sql("solo", "SELECT event FROM lineage_events WHERE event::text LIKE '%partner%'")
    assert "Northwind refuses *** and ***, 34 signs" in events
    assert "MADEUP" not in events
    assert "team-logs" not in events
    wait_for("its log in the bucket", lambda: f"{FOLDER}/dag_id=partner/" in airflow.log("partner", run_id, "call"))


@pytest.mark.extended
def test_a_second_play_changes_nothing(stack, variables, deployed):
    assert stack.play("site", "--tags", "airflow", variables=variables).changed == 0


@pytest.mark.extended
def test_the_proof_fails_once_the_bucket_is_gone(stack, variables, deployed):
    stack.run("solo", "systemctl stop aws.service")
    assert stack.play("verify", "--skip-tags", "verify_engines", variables=variables, fails=True).hop == "remote_logs"
