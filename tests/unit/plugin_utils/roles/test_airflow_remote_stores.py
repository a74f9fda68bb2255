"""airflow_remote_logs and airflow_secrets_backend. tests/parsers has them on the real providers."""

import json
import os

import pytest

KEYS = {"access_key": "AKIAMADEUP", "secret_key": "h1dden/$HOME+%s"}
LOGS = {"url": "s3://logs/prod", **KEYS}
AWS = {"type": "aws", "region": "eu-west-1", **KEYS}
VAULT = {"type": "vault", "endpoint": "https://vault.example.com:8200", "token": "h1dden"}
BOTH = {"airflow_remote_logs": LOGS, "airflow_secrets_backend": VAULT}


def arguments(validated):
    """As Airflow reads them."""
    return json.loads(os.path.expandvars(validated.runtime()["environment"]["AIRFLOW__SECRETS__BACKEND_KWARGS"]))


@pytest.mark.parametrize("version", ["3.3.2", "2.11.2"])
@pytest.mark.parametrize("backend", [AWS, VAULT])
def test_every_host_gets_the_settings_and_only_the_environment_has_keys(accept, version, backend):
    validated = accept({**BOTH, "airflow_secrets_backend": backend, "airflow_version": version}, "cluster")
    for host in ("one", "web", "worker"):
        runtime = validated.runtime(host)
        logging = runtime["sections"]["logging"]
        assert (logging["remote_logging"], logging["remote_base_log_folder"]) == ("True", "s3://logs/prod")
        connection = json.loads(runtime["environment"][f"AIRFLOW_CONN_{logging['remote_log_conn_id'].upper()}"])
        assert (connection["login"], connection["password"]) == tuple(KEYS.values())
        assert "h1dden" in runtime["environment"]["AIRFLOW__SECRETS__BACKEND_KWARGS"]
        assert "h1dden" not in json.dumps([runtime["sections"], runtime["units"], validated.view("airflow", host=host)])
    assert validated.everything()["request"]["remote_logs"] == "s3://logs/prod"


def test_the_providers_are_added(accept):
    release = json.dumps(accept(BOTH).view("airflow", "recipes")["airflow"]["asked"])
    assert "apache-airflow-providers-amazon" in release
    assert "apache-airflow-providers-hashicorp" in release
    assert accept().view("airflow", "recipes") == {}


def test_airflow_expands_nothing_in_a_key(accept):
    assert arguments(accept({"airflow_secrets_backend": AWS}))["aws_secret_access_key"] == KEYS["secret_key"]


def test_a_key_from_a_file_loses_its_mark_and_its_line_end(accept):
    assert arguments(accept({"airflow_secrets_backend": VAULT | {"token": "\ufeffh1dden \r\n"}}))["token"] == "h1dden"


def test_options_allow_another_login_and_other_paths(accept):
    options = {"auth_type": "aws_iam", "variables_path": None}
    found = arguments(
        accept({"airflow_secrets_backend": VAULT | {"token": None, "prefix": "a/b/", "options": options}})
    )
    assert found.items() >= (options | {"connections_path": "a/b/connections"}).items()


def test_the_clients_trust_the_stack_ca(accept):
    validated = accept(BOTH | {"stack_ca_cert": "tls/ca.pem"})
    connection = json.loads(validated.runtime()["environment"]["AIRFLOW_CONN_LINEAGE_STACK_LOGS"])
    assert connection["extra"]["verify"] == arguments(validated)["verify"] == "/etc/ssl/certs/ca-certificates.crt"


def test_the_tag_config_cannot_change_them(accept):
    changes = [{}, BOTH, BOTH | {"airflow_remote_logs": LOGS | {"secret_key": "new"}}]
    assert len({json.dumps(accept(change).runtime()["applied"]) for change in changes}) == 3


@pytest.mark.parametrize(
    ("variable", "own", "name"),
    [
        ("airflow_remote_logs", {"airflow_config": {"logging": {"remote_logging": True}}}, "logging.remote_logging"),
        ("airflow_remote_logs", {"airflow_env": {"AIRFLOW__LOGGING__REMOTE_LOG_CONN_ID": "a"}}, "LOG_CONN_ID"),
        ("airflow_secrets_backend", {"airflow_config": {"secrets": {"backend": "a.B"}}}, "secrets.backend"),
        ("airflow_secrets_backend", {"airflow_config": {"secrets": {"backend_kwargs": {"a": 1}}}}, "backend_kwargs"),
        ("airflow_secrets_backend", {"airflow_config": {"workers": {"secrets_backend": "a.B"}}}, "secrets_backend"),
    ],
)
def test_airflow_s_own_options_work_alone_and_are_refused_beside_the_variable(accept, validate, variable, own, name):
    accept(own | {other: value for other, value in BOTH.items() if other != variable})
    (fault,) = validate(own | BOTH).faults
    assert f"{name} and {variable} are both set" in fault


def test_related_options_stay_free(accept):
    accept(BOTH | {"airflow_config": {"logging": {"delete_local_logs": True}, "secrets": {"use_cache": True}}})


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("airflow_remote_logs", KEYS, "url is missing"),
        ("airflow_remote_logs", LOGS | {"url": "https://logs.s3.amazonaws.com"}, "Write s3://bucket"),
        ("airflow_remote_logs", LOGS | {"url": "s3://key:h1dden@logs"}, "Write s3://bucket"),
        ("airflow_remote_logs", LOGS | {"url": "s3://logs/$HOME"}, "Write s3://bucket"),
        ("airflow_remote_logs", LOGS | {"endpoint": "minio:9000"}, "Write a URL"),
        ("airflow_remote_logs", LOGS | {"endpoint": "https://key:h1dden@minio"}, "with no login"),
        ("airflow_remote_logs", LOGS | {"endpoint": "http://minio:9000"}, "allow_plaintext"),
        ("airflow_remote_logs", LOGS | {"region": "EU (Ireland)"}, "such as eu-west-1"),
        ("airflow_remote_logs", LOGS | {"secret_key": None}, "has access_key but no secret_key"),
        ("airflow_remote_logs", LOGS | {"connection": "aws"}, "both connection and access_key"),
        ("airflow_secrets_backend", AWS | {"type": "gcp"}, "Write one of: aws, vault"),
        ("airflow_secrets_backend", AWS | {"region": None}, "region is missing"),
        ("airflow_secrets_backend", AWS | {"token": "h1dden"}, "token is for the type vault"),
        ("airflow_secrets_backend", VAULT | {"endpoint": None}, "endpoint is missing"),
        ("airflow_secrets_backend", VAULT | {"endpoint": "http://vault:8200"}, "unencrypted"),
        ("airflow_secrets_backend", VAULT | {"token": None}, "has no login"),
        ("airflow_secrets_backend", VAULT | {"token": "h1dden\nh1dden"}, "several lines"),
        ("airflow_secrets_backend", VAULT | {"role_id": "a", "secret_id": "h1dden"}, "both token and role_id"),
        ("airflow_secrets_backend", VAULT | {"prefix": "a b"}, "Write a path"),
    ],
)
def test_bad_input_is_named_without_its_secret(validate, variable, value, words):
    (fault,) = validate({variable: value}).faults
    assert variable in fault
    assert words in fault
    assert "h1dden" not in fault


@pytest.mark.parametrize(
    "given", [{"endpoint": "http://minio:9000", "allow_plaintext": True}, {"endpoint": "http://[::1]"}]
)
def test_plain_http_is_for_loopback_or_by_choice(accept, given):
    accept({"airflow_remote_logs": LOGS | given})


def test_hosts_must_agree(validate):
    (fault,) = validate(groups="cluster", hosts={"worker": {"airflow_remote_logs": LOGS}}).faults
    assert "airflow_remote_logs differs" in fault
