"""What the role airflow derives, and what it refuses."""

import subprocess

import pytest

CAPABILITY = {"AmbientCapabilities": "CAP_NET_BIND_SERVICE", "CapabilityBoundingSet": "CAP_NET_BIND_SERVICE"}
GIT = {"git": "git@example.com:dags.git", "version": "main"}


@pytest.mark.parametrize(
    ("overrides", "refused"),
    [
        ({"webserver": CAPABILITY}, False),
        ({"all": CAPABILITY}, False),
        ({"scheduler": CAPABILITY}, True),
        ({"all": CAPABILITY, "webserver": {"AmbientCapabilities": ""}}, True),
        ({"webserver": {"AmbientCapabilities": "CAP_NET_BIND_SERVICE"}}, True),
    ],
)
def test_a_low_port_needs_the_capability_in_its_own_unit(validate, overrides, refused):
    faults = validate({"airflow_port": 80, "airflow_unit_overrides": overrides}).faults
    assert ["airflow_port is 80" in fault for fault in faults] == [True] * refused


@pytest.mark.parametrize("form", ["RFC4716", "PKCS8", "PEM"])
def test_a_deploy_key_with_a_passphrase_is_refused(validate, form, tmp_path):
    def faults(passphrase):
        key = tmp_path / f"key{len(passphrase)}"
        subprocess.run(["ssh-keygen", "-q", "-t", "ecdsa", "-m", form, "-N", passphrase, "-f", key], check=True)
        return validate({"airflow_dags": GIT | {"deploy_key": key.read_text()}}).faults

    assert faults("") == []
    (fault,) = faults("some words")
    assert "passphrase" in fault


def test_airflows_own_sensitive_options_stay_out_of_its_file(accept):
    runtime = accept(
        {"airflow_config": {"celery": {"flower_basic_auth": "me:hunter2", "result_backend": "x"}}}
    ).runtime()
    assert "celery" not in runtime["sections"]
    assert runtime["environment"]["AIRFLOW__CELERY__FLOWER_BASIC_AUTH"] == "me:hunter2"


def test_another_log_folder_is_writable(accept):
    runtime = accept({"airflow_config": {"logging": {"base_log_folder": "/srv/logs"}}}).runtime()
    assert all("/srv/logs" in unit["writable"] for unit in runtime["units"])


def test_an_external_database_is_verified_by_default(accept):
    runtime = accept({"airflow_database": {"host": "db.example.com", "password": "x"}}).runtime()
    assert runtime["database"]["metadata"]["sslmode"] == "verify-full"


@pytest.mark.parametrize(
    ("variables", "changed"),
    [
        ({"airflow_config": {"core": {"parallelism": 2}}, "airflow_env": {"A": "b"}}, set()),
        ({"airflow_port": 8081}, {"airflow_port", "airflow_url"}),
        ({"airflow_lineage": {"namespace": "other"}}, {"airflow_lineage"}),
        ({"airflow_smtp": {"host": "example.com", "sender": "a@example.com"}}, {"airflow_smtp"}),
        ({"airflow_config": {"scheduler": {"scheduler_health_check_server_port": 9000}}}, {"airflow_config"}),
    ],
)
def test_only_what_reaches_beyond_the_options_is_closed_to_the_tag_config(accept, variables, changed):
    before = accept().runtime()["applied"]
    assert {stamp["name"] for stamp in accept(variables).runtime()["applied"] if stamp not in before} == changed


def test_the_host_remembers_which_kinds_are_declared(accept):
    assert accept({"airflow_variables": {"a": "b"}, "airflow_users": []}).runtime()["declared"] == ["airflow_variables"]


@pytest.mark.parametrize(("layout", "secured"), [("single", False), ("cluster", True)])
def test_both_ends_of_a_log_fetch_switch_to_tls_together(accept, layout, secured):
    validated = accept({}, layout)
    assert ("LINEAGE_STACK_LOG_TLS" in validated.runtime()["environment"]) == secured
    assert ("plugins/lineage_stack_logs.py" in validated.view("airflow")["code"]["ours"]) == secured


@pytest.mark.parametrize(
    ("dags", "words"),
    [
        ({"path": "dags", "follow": True}, "come from no repository"),
        (GIT | {"version": "a" * 40, "follow": True}, "never moves"),
        (GIT | {"follow": True, "follow_seconds": 0}, "Write 5 to"),
        ({"path": "dags", "layout": "project"}, "no folder dags"),
    ],
)
def test_a_source_of_dags_that_cannot_work_is_refused(validate, dags, words):
    assert [words in fault for fault in validate({"airflow_dags": dags}).faults] == [True]


def test_a_release_names_its_branch_without_the_login(accept):
    dags = {"git": "https://me:hunter2@example.com/dags.git", "version": "main", "follow": True}
    (note,) = accept({"airflow_dags": dags}).view("airflow")["code"]["notes"].values()
    assert "https://example.com/dags.git" in note


def test_an_inventory_that_would_be_deployed_with_its_project_is_warned_of(accept, tmp_path):
    for name in ("dags/a.py", "packages.txt", "deploy/production.yml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    variables = {"airflow_dags": {"path": str(tmp_path)}, "inventory_file": str(tmp_path / "deploy/production.yml")}
    assert ["DAGs can read it" in warning for warning in accept(variables).stack.warnings] == [True]
    (tmp_path / ".dockerignore").write_text("deploy")
    assert not accept(variables).stack.warnings
