"""Who reaches Marquez, on which processor it runs, and how its database and Airflow's are verified."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host.platform import TRUST_STORE

DIRECT = {"airflow_lineage": {"delivery": "direct"}}
EXTERNAL = {"host": "db.example.com", "password": "s3cr3t"}


def test_the_accounts_of_dags_are_denied_only_where_dags_run(accept):
    variables = {"airflow_run_as_users": ["etl"], "marquez_local_users": ["prometheus"], "marquez_port": 6000}
    found = accept(variables).view("marquez", "firewall")
    assert (found["denied"], found["users"], found["ports"]) == (["airflow", "etl"], ["prometheus"], [6000, 5001, 3000])
    assert accept(variables, "apart").view("marquez", "firewall", "lineage")["denied"] == ["airflow"]


def test_an_account_of_dags_cannot_be_let_in(validate):
    (fault,) = validate({"marquez_local_users": ["airflow"]}).faults
    assert "marquez_local_users names airflow, who runs DAGs" in fault


def test_direct_delivery_on_marquezs_host_posts_to_an_intake_without_a_certificate(accept):
    validated = accept(DIRECT)
    gateway = validated.view("gateway")
    assert (gateway["intake"], gateway["certificate"], gateway["marquez"]) == ({"port": 5002, "api": 5000}, None, None)
    assert "tls" not in validated.plan["one"]
    assert "'url': 'http://127.0.0.1:5002/'" in str(validated.runtime())


def test_there_is_no_intake_for_a_relay_or_for_another_host(accept):
    assert "gateway" not in accept().plan["one"]
    assert accept(DIRECT, "apart").view("gateway", host="lineage")["intake"] is None


def test_the_official_images_are_refused_on_another_processor(accept):
    def problems(machine, **variables):
        return accept(variables).view("marquez", "platform_problems", machine=machine)

    assert problems("x86_64") == []
    assert [problem.split()[0] for problem in problems("aarch64")] == ["marquez_image", "marquez_web_image"]
    assert problems("aarch64", marquez_image="docker.io/marquezproject/marquez:0.50.0", marquez_web_enabled=False)
    assert problems("aarch64", marquez_image="own/marquez:1", marquez_web_enabled=False) == []


@pytest.mark.parametrize(
    ("given", "mode"),
    [
        ({}, "verify-full"),
        ({"ca_cert": "tls/ca.pem"}, "verify-full"),
        ({"ca_cert": "tls/ca.pem", "sslmode": "require"}, "verify-ca"),
        ({"sslmode": "require"}, "require"),
        ({"ca_cert": "tls/ca.pem", "sslmode": "disable"}, "disable"),
    ],
)
def test_every_client_verifies_an_external_server_unless_told_not_to(accept, given, mode):
    block = EXTERNAL | given
    validated = accept({"marquez_database": block, "airflow_database": block, "marquez_retention_days": 30})
    ca = None if "verify" not in mode else "/etc/marquez/db-ca.pem" if "ca_cert" in given else TRUST_STORE
    server = validated.view("marquez")["database"]
    query = dict(parse_qsl(urlsplit(server["url"]).query))
    assert (query["sslmode"], query.get("sslrootcert"), server["trust"]) == (mode, ca, ca)
    for job in ("close_runs", "retention"):
        environment = validated.view("housekeeping")[job]["environment"]
        assert (environment["PGSSLMODE"], environment.get("PGSSLROOTCERT")) == (mode, ca)
    airflow = str(validated.runtime())
    assert f"sslmode={mode}" in airflow
    assert ("sslrootcert=" in airflow) == bool(ca)
