"""Airflow's options: their names, their forms, and those that the stack depends on."""

import datetime

import pytest

V2 = {"airflow_version": "2.11.2"}
LDAP = {"airflow_ldap": {"url": "ldaps://example.com", "search_base": "a", "bind_user": "a", "bind_password": "p"}}
BACKEND = "airflow.providers.fab.auth_manager.api.auth.backend."


def option(name, value):
    section, _, key = name.rpartition(".")
    return {"airflow_config": {section: {key: value}}}


def variable(name, value):
    return {"airflow_env": {f"AIRFLOW__{name.replace('.', '__')}".upper(): value}}


def effective(validated, name):
    return validated.runtime()["candidate_environment"][f"AIRFLOW__{name.replace('.', '__')}".upper()]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("core.paralelism", "core.parallelism"),
        ("loging.logging_level", "logging.logging_level"),
        ("schedular.max_tis_per_qeury", "scheduler.max_tis_per_query"),
        ("scheduler.parallelism", "core.parallelism"),
        ("openlineage.debugmode", "openlineage.debug_mode"),
    ],
)
def test_a_slip_is_refused_with_the_name_meant(validate, typed, meant):
    (fault,) = validate(option(typed, "1")).faults
    assert f"Did you mean {meant}?" in fault
    (fault,) = validate(variable(typed, "1")).faults
    assert f"Did you mean AIRFLOW__{meant.replace('.', '__').upper()}?" in fault


@pytest.mark.parametrize(
    "name",
    [
        "company.region",
        "cosmos.enable_cache",
        "core.company_region",
        "scheduler.dag_dir_list_interval",
        "celery.result_backend_cmd",
        "celery_broker_transport_options.visibility_timeouts",
        "elasticsearch.host",
        "aws_ecs_executor.conn_id",
    ],
)
def test_custom_and_deprecated_names_pass(accept, name):
    assert effective(accept(option(name, "1")), name) == "1"


def test_with_a_lock_of_ones_own_a_slip_only_warns(accept, folder):
    (folder / "own.txt").write_text("apache-airflow==3.4.0\n")
    validated = accept(option("core.parallelisms", 1) | {"airflow_version": "3.4.0", "airflow_lock_file": "own.txt"})
    assert any("Did you mean core.parallelism?" in warning for warning in validated.stack.warnings)


@pytest.mark.parametrize("form", [option, variable])
@pytest.mark.parametrize(
    ("version", "name", "value", "text"),
    [
        ({}, "api.access_control_allow_origins", ["https://a", "https://b"], "https://a,https://b"),
        (V2, "api.access_control_allow_origins", ["https://a", "https://b"], "https://a https://b"),
        ({}, "core.sensitive_var_conn_names", ["pin", "code"], "pin,code"),
        ({}, "core.allowed_deserialization_classes", ["airflow.*", "shop.*"], "airflow.* shop.*"),
        ({}, "dag_processor.dag_bundle_config_list", [], "[]"),
        ({}, "secrets.backend_kwargs", {"prefix": ["a"]}, '{"prefix": ["a"]}'),
        ({}, "company.regions", ["eu"], '["eu"]'),
        ({}, "core.load_examples", "yes", "True"),
    ],
)
def test_a_value_takes_the_form_of_its_option(accept, form, version, name, value, text):
    assert effective(accept(version | form(name, value)), name) == text


@pytest.mark.parametrize("form", [option, variable])
@pytest.mark.parametrize(
    ("more", "name", "value", "advice"),
    [
        ({}, "core.task_success_overtime", 20, "write more than 60"),
        ({}, "scheduler.enable_health_check", False, "Remove it"),
        ({}, "scheduler.scheduler_health_check_server_host", "192.0.2.7", "0.0.0.0"),
        ({}, "logging.base_log_folder", "logs", "absolute path"),
        ({}, "logging.base_log_folder", "/var/log", "a folder of their own"),
        ({}, "logging.base_log_folder", "/tmp/logs", "a folder of their own"),
        ({}, "api.ssl_cert", "/etc/ssl/a.pem", "gateway_tls"),
        ({}, "core.hostname_callable", "socket.getfqdn", "stack_address"),
        ({}, "core.load_examples", "maybe", "true or false"),
        (V2, "webserver.web_server_ssl_cert", "/etc/ssl/a.pem", "gateway_tls"),
        (V2, "scheduler.standalone_dag_processor", True, "Remove it"),
        (V2, "api.auth_backends", f"{BACKEND}session", f"Add {BACKEND}basic_auth"),
        (V2 | LDAP, "api.auth_backends", f"{BACKEND}basic_auth", "Use lineage_agent.airflow_admin.api_auth"),
    ],
)
def test_an_option_that_would_break_the_stack_is_refused(validate, form, more, name, value, advice):
    (fault,) = validate(more | form(name, value), "cluster").faults
    assert advice in fault


def test_a_longer_timeout_gets_a_longer_overtime(accept):
    assert effective(accept(option("openlineage.execution_timeout", 120)), "core.task_success_overtime") == "150"


@pytest.mark.parametrize("form", [option, variable])
@pytest.mark.parametrize(
    ("version", "name"),
    [({}, "logging.base_log_folder"), (V2, "core.base_log_folder"), (V2, "scheduler.child_process_log_directory")],
)
def test_a_log_folder_is_writable(accept, form, version, name):
    units = accept(version | form(name, "/srv/logs/")).runtime()["units"]
    assert all("/srv/logs" in unit["writable"] for unit in units)


def test_a_date_is_a_variables_text(accept):
    validated = accept({"airflow_variables": {"start_date": datetime.date(2026, 3, 2)}})
    assert validated.runtime()["content"]["variables"] == {"start_date": "2026-03-02"}
