"""What users type: the forms that mean the same, and the ones that are refused with their cause."""

import datetime
from urllib.parse import urljoin

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils.inventory import schema
from ansible_collections.lineage.stack.plugins.plugin_utils.model.lineage import of_airflow

TOKEN = "0123456789abcdef"
DAY = datetime.date(2024, 1, 2)


def backend(**connection):
    return {"openlineage_connections": {"catalog": connection}}


def lineage(**block):
    return {"airflow_lineage": block}


def connection_of(validated, host="one"):
    (connection,) = of_airflow(validated.stack.host(host))["connections"]
    return connection


@pytest.mark.parametrize(
    ("clean", "forms"),
    [
        ({"airflow_port": 8081}, [{"airflow_port": form} for form in ("8081", " 8081", "8081\n", 8081.0)]),
        (
            {"marquez_web_enabled": False},
            [{"marquez_web_enabled": form} for form in ("false", "False", "no", "NO", "off", "0", 0, "false\n")],
        ),
        (lineage(enabled=False), [lineage(enabled="no"), {"airflow_lineage": '{"enabled": "false"}'}]),
        (
            {"airflow_executor": "CeleryExecutor"},
            [
                {"airflow_executor": form}
                for form in ("celery", "Celery", "airflow.providers.celery.executors.celery_executor.CeleryExecutor")
            ],
        ),
        (
            {"airflow_packages": ["pandas>=2,<3", "dask[a,b]"]},
            [{"airflow_packages": form} for form in ("pandas>=2,<3, dask[a,b]", '["pandas>=2,<3", "dask[a,b]"]')],
        ),
        ({"airflow_version": "2.11.2"}, [{"airflow_version": form} for form in ("v2.11.2", "2.11.2 ")]),
        (backend(host="h", scheme="https"), [backend(host="h", scheme="HTTPS")]),
        ({"airflow_packages": ["pandas"]}, [{"airflow_packages": [" pandas "]}]),
        ({"airflow_admin": {"password": "p"}}, [{"airflow_admin": {"password": form}} for form in ("p\n", "p\r\n")]),
        ({"airflow_env": {"TOKEN": "t"}}, [{"airflow_env": {"TOKEN": "t\n"}}]),
        ({"airflow_env": {"DAYS": ["2024-01-02"]}}, [{"airflow_env": {"DAYS": [DAY]}}]),
        ({"airflow_config": {"core": {"parallelism": 4}}}, [{"airflow_config": {"Core": {"Parallelism": "4"}}}]),
        ({"airflow_dags": {"path": "dags"}}, [{"airflow_dags": {"path": form}} for form in ("dags/", "./dags")]),
        ({"postgresql_config": {"search_path": "a, b"}}, [{"postgresql_config": {"Search_Path": ["a", "b"]}}]),
        ({"stack_address": "2001:db8::1"}, [{"stack_address": "[2001:db8::1]"}, {"ansible_host": "2001:db8::1"}]),
        (backend(url="https://h", token=TOKEN), [backend(url="https://h", token=f"{TOKEN}\n")]),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_forms_give_the_result_of_the_clean_one(accept, clean, forms):
    layout = "bare" if "openlineage_connections" in clean else "single"
    expected = accept(clean, layout).everything()
    assert expected != accept({}, layout).everything()
    for form in forms:
        assert accept(form, layout).everything() == expected, form


def test_unset_text_keeps_its_default(accept):
    unset = {"airflow_version": "", "airflow_url": None, "airflow_smtp": None, **lineage(namespace="", connection=None)}
    assert accept(unset).everything() == accept().everything()


@pytest.mark.parametrize(
    ("connection", "url"),
    [
        ({"url": "http://marquez:5000/"}, "http://marquez:5000"),
        ({"url": " HTTP://marquez:5000\n"}, "http://marquez:5000"),
        ({"url": "http://marquez:5000/api/v1/lineage"}, "http://marquez:5000"),
        ({"url": "http://marquez:5000//api/v1/lineage/"}, "http://marquez:5000"),
        ({"url": "http://marquez:5000/api/v1"}, "http://marquez:5000"),
        ({"url": "https://example.com/lineage"}, "https://example.com/lineage"),
        ({"url": "https://example.com/lineage/api/v1/lineage"}, "https://example.com/lineage"),
        ({"url": "https://example.com/données/a%20b"}, "https://example.com/donn%C3%A9es/a%20b"),
        ({"url": "http://[2001:db8::1]:5000"}, "http://[2001:db8::1]:5000"),
        ({"host": "marquez"}, "http://marquez:5000"),
        ({"host": "2001:db8::1", "port": "81", "path": "/api/v1/lineage"}, "http://[2001:db8::1]:81"),
        ({"host": "example.com", "token": TOKEN, "path": "lineage/"}, "https://example.com:443/lineage"),
    ],
)
def test_a_connection_has_one_path(accept, connection, url):
    assert connection_of(accept(backend(**connection), "bare"))["url"] == url
    direct = accept(lineage(connection=connection, delivery="direct"), "bare")
    transport = direct.runtime()["openlineage"]["config"]["transport"]["http"][0]
    assert urljoin(transport["url"], transport["endpoint"]) == f"{url}/api/v1/lineage"


@pytest.mark.parametrize(
    ("variables", "address"),
    [
        ({}, "{}"),
        ({"ansible_host": "192.0.2.7"}, "192.0.2.7"),
        ({"ansible_host": "2001:db8::7"}, "[2001:db8::7]"),
        ({"ansible_host": "192.0.2.7", "stack_address": "inner.example.com"}, "inner.example.com"),
    ],
)
def test_urls_between_hosts_use_their_addresses(accept, variables, address):
    validated = accept({}, "cluster", dict.fromkeys(("db", "web", "lineage"), variables))
    run = validated.runtime("worker")
    files = {file["name"]: file["content"] for file in run["secret_files"]}
    assert f"@{address.format('db')}:5432/airflow?" in files["sql_alchemy_conn"]
    assert files["broker_url"].endswith(f"@{address.format('db')}:6379/0")
    assert run["sections"]["core"]["execution_api_server_url"] == f"https://{address.format('web')}:8443/execution/"
    assert connection_of(validated, "worker")["url"] == f"https://{address.format('lineage')}:5443"


def test_a_gateway_name_in_brackets_gets_no_second_pair(accept):
    assert connection_of(accept({"gateway_hostname": "[2001:db8::7]"}, "apart"))["url"] == "https://[2001:db8::7]:5443"


REFUSED = [
    (lineage(namspace="x"), "airflow_lineage.namspace", "Did you mean namespace?"),
    (lineage(zzz="x"), "airflow_lineage.zzz", "The keys are: enabled, connection"),
    (backend(url="https://h", ca_crt="x"), "catalog.ca_crt", "Did you mean ca_cert?"),
    ({"airflow_users": [{"username": "a", "role": "Op"}]}, "airflow_users[0].role", "Did you mean roles?"),
    ({"airflow_verison": "3.3.2"}, "airflow_verison", "Did you mean airflow_version?"),
    ({"AIRFLOW_VERSION": "3.3.2"}, "AIRFLOW_VERSION", "Did you mean airflow_version?"),
    ({"openlineage_connection": {}}, "openlineage_connection ", "Did you mean openlineage_connections?"),
    *(
        ({"airflow_config": {"openlineage": {option: "x"}}}, f"openlineage.{option}", "Use airflow_lineage")
        for option in ("transport", "url", "openlineage_config_path", "config_path", "config_conn_id", "namespace")
    ),
    *(
        ({"airflow_env": {name: "x"}}, f"airflow_env.{name}", "Use airflow_lineage")
        for name in ("OPENLINEAGE_URL", "AIRFLOW__OPENLINEAGE__TRANSPORT_TYPE", "OPENLINEAGE__TRANSPORT__TYPE")
    ),
    ({"airflow_config": {"core": {"fernet_key_cmd": "x"}}}, "core.fernet_key_cmd", "Use airflow_fernet_key"),
    ({"airflow_env": {"AIRFLOW__CORE__EXECUTOR": "x"}}, "AIRFLOW__CORE__EXECUTOR", "Use airflow_executor"),
    ({"airflow_config": {"parallelism": 4}}, "airflow_config.parallelism", "is no section"),
    ({"airflow_config": {"core": {"a=b": 4}}}, "airflow_config.core.a=b", "Write an option's name"),
    ({"airflow_config": {"smtp": {"smtp_password": "a$HOME"}}}, "smtp.smtp_password", "Airflow would replace"),
    (lineage(connection="catalgo") | backend(url="https://h"), '"catalgo"', "The connections are: catalog, marquez"),
    (lineage(connection=["marquez", "b"]), '"b"', "The connections are: marquez"),
    *((backend(host=host), f'host is "{host}"', "as url") for host in ("http://marquez:5000", "marquez:5000", "a/b")),
    *((backend(url=url), f'url is "{url}"', "as host") for url in ("marquez:5000", "marquez", "ftp://h", "http://h:0")),
    *((backend(url=url), "catalog.url", "a login or a query") for url in ("https://:p@h", "https://h/?a", "http://h#")),
    (backend(url="https://h", port=1), "catalog has both", "Keep the url alone"),
    (backend(token=TOKEN), "catalog has neither", "Give one of them"),
    (backend(url="https://h", token=f"Bearer {TOKEN}"), "catalog.token", "without Bearer"),
    (backend(url="https://h", verify=False), "catalog.verify", "ca_cert"),
    ({"openlineage_connections": {"marquez": {"token": TOKEN}}}, "marquez.token", "would be ignored"),
    *((backend(url="https://h", timeout=time), f"timeout is {time}", "seconds") for time in (5000, "5000", 0)),
    *(
        (lineage(namespace=name), f'namespace is "{name}"', "Marquez would rename it, or fail to parse its job ids")
        for name in ("prod:eu", "team a", "a/b", "équipe")
    ),
    *(
        ({"airflow_version": version}, f'airflow_version is "{version}"', "2.11.2 and 3.3.2")
        for version in ("2.9.3", "3.10", 3, "latest")
    ),
    ({"airflow_version": 3.10}, "airflow_version is the number 3.1", "2.11.2"),
    ({"airflow_dags": {"version": 1.10}}, "airflow_dags.version is the number 1.1", "in quotes"),
    ({"airflow_admin": {"password": 123}}, "airflow_admin.password is a number", "in quotes"),
    *(
        ({"airflow_packages": [name]}, "airflow_packages has openlineage-airflow", "breaks the OpenLineage provider")
        for name in ("openlineage-airflow", "OpenLineage_Airflow[sql]==1.0", "openlineage.airflow >=1")
    ),
    ({"airflow_packages": ["marquez-airflow"]}, "has marquez-airflow", "breaks the OpenLineage provider"),
    *(
        ({"airflow_packages": [text]}, "airflow_packages has", "name==1.0")
        for text in ("pandas=2", "pandas==", "pandas numpy", "git+https://h/a.git", "a @ https://h/a\n--pre")
    ),
    ({"airflow_version": "3.1.0"}, 'airflow_version is "3.1.0"', "needs airflow_lock_file"),
    ({"stack_no_proxy": ["http://a.example.com"]}, "stack_no_proxy is", "names, domains or addresses"),
    ({"airflow_packages": ["apache-airflow==2.9"]}, "apache-airflow==2.9", "airflow_version"),
    ({"airflow_executor": "kubernetes"}, '"kubernetes"', "local or celery"),
    ({"airflow_port": "5000"}, "airflow_port and marquez_port", "both port 5000"),
    ({"marquez_web_port": 5010}, "marquez_web_port and openlineage_relay_port", "both port 5010"),
    ({"postgresql_port": 8974}, "scheduler_health_check_server_port and postgresql_port", "both port 8974"),
    ({"marquez_log_level": "info"}, 'marquez_log_level is "info"', "DEBUG, INFO"),
    ({"airflow_env": {"AIRFLOW__OPENLINEAGE__DISABLED": "maybe"}}, 'DISABLED is "maybe"', "true or false"),
    ({"airflow_config": {"lineage": {"backend": "openlineage.Backend"}}}, "lineage.backend", "Use airflow_lineage"),
    *(
        ({"airflow_config": {"smtp": {"smtp_password": text}}}, "smtp.smtp_password", "Airflow would replace")
        for text in ("~root", "a$_", "${INVOCATION_ID}")
    ),
    ({"airflow_port": 80}, "airflow_port is 80", "1024 or more"),
    ({"airflow_port": 70000}, "airflow_port is 70000", "1 to 65535"),
    ({"airflow_port": "http"}, 'airflow_port is "http"', "a whole number"),
    ({"airflow_adopt": "maybe"}, 'airflow_adopt is "maybe"', "true or false"),
    ({"airflow_dags": "dags/"}, "airflow_dags is text", "The keys are: path, git"),
    ({"airflow_dags": {"path": "gone"}}, "prod/gone", "is no folder"),
    ({"airflow_env": None}, "airflow_env is empty", "Remove it"),
    ({"airflow_port": ""}, "airflow_port is empty", "Remove it"),
    (lineage(enabled=None), "airflow_lineage.enabled is empty", "Remove it"),
    ({"airflow_env": '{"A": "b'}, "airflow_env is text that does not parse", "quotes and brackets"),
    ({"airflow_env": "{A: b}"}, "airflow_env is text", "give -e JSON"),
    ({"airflow_variables": {True: 1}}, "airflow_variables has a key such as on", "in quotes"),
    ({"airflow_smtp": {"sender": "a@example.com", "host": "h:25"}}, 'airflow_smtp.host is "h:25"', "bare name"),
    ({"ansible_host": "a b"}, 'ansible_host) is "a b"', "bare name"),
    (backend(url="https://h", ca_cert="gone.pem"), "prod/gone.pem", "missing"),
    (backend(url="https://h", ca_cert="notes.txt"), "prod/notes.txt", "holds no certificate"),
    ({"stack_ca_cert": "binary.der"}, "prod/binary.der", "Give a PEM file"),
    ({"stack_ca_cert": "dags"}, "prod/dags", "cannot be read"),
    ({"stack_ca_cert": "-----BEGIN CERTIFICATE-----\nMII"}, "stack_ca_cert", "the file's name, not its text"),
    (
        {"gateway_enabled": True, "gateway_tls": {"cert": "tls/host.pem", "key": "other/host.pem"}},
        "other/host.pem",
        "not the unencrypted key of gateway_tls.cert",
    ),
]


@pytest.mark.parametrize(("variables", "found", "advice"), REFUSED, ids=[case[1] for case in REFUSED])
def test_refusal_names_what_was_found_and_what_to_write(validate, variables, found, advice):
    (fault,) = validate(variables).faults
    assert found in fault
    assert advice in fault


@pytest.mark.parametrize(
    ("group", "meant"),
    [
        ("airflow_workers", "airflow_worker"),
        ("airflow-scheduler", "airflow_scheduler"),
        ("airflow_web", "airflow_webserver"),
        ("airflow_api_server", "airflow_webserver"),
        ("airflow_database", "airflow_db"),
        ("airlfow_worker", "airflow_worker"),
        ("Marquez", "marquez"),
    ],
)
def test_a_misspelt_group_is_refused(validate, group, meant):
    (fault,) = validate({}, {"airflow": ["one"], group: ["two"]}).faults
    assert fault == f"The group {group} means nothing to this collection. Did you mean {meant}?"


@pytest.mark.parametrize(
    ("groups", "variables", "words"),
    [
        ({"airflow": ["a"], "airflow_worker": ["w"]}, {"airflow_executor": "LocalExecutor"}, "airflow_worker (w) no"),
        ({"airflow": ["a"], "airflow_db": ["d", "e"]}, {}, "d, e would each hold Airflow's database"),
        ({"airflow": ["a", "b"]}, {}, "a, b would each hold Airflow's database"),
        ({"airflow_worker": ["w"]}, {}, "Airflow has no scheduler"),
        ({"marquez": ["a", "b"]}, {}, "each hold a part of the lineage"),
        ({"airflow": ["a"], "marquez": ["m"]}, {"gateway_enabled": "no"}, "Marquez has clients on other hosts"),
        ({"airflow": ["a"], "marquez": ["m"]}, {"ansible_host": "127.0.0.1"}, "Set stack_address"),
        ({}, {}, "nothing was deployed"),
        ({"all": ["a"], "web": ["a"], "airflow": []}, {}, "nothing was deployed"),
    ],
)
def test_a_conflict_between_hosts_is_refused(validate, groups, variables, words):
    (fault,) = validate(variables, groups).faults
    assert words in fault


@pytest.mark.parametrize(
    ("own", "words"),
    [({"airflow_version": "2.11.2"}, "differs from that of one"), (lineage(namespace="b"), "split one DAG run")],
)
def test_a_worker_cannot_differ_in_what_all_must_share(validate, own, words):
    (fault,) = validate({}, "cluster", {"worker": own}).faults
    assert words in fault


def test_users_own_names_are_left_alone(accept):
    groups = {"airflow": ["one"], "airflow_dev": ["one"], "airflow_eu": ["one"], "monitoring": ["two"]}
    own = ("vault_airflow_fernet_key", "my_airflow_version", "airflow_env_eu", "postgresql_version")
    validated = accept(dict.fromkeys(own, "x") | lineage(enabled=False), groups)
    assert list(validated.plan) == ["one"]
    assert [warning.split()[0] for warning in validated.stack.warnings] == ["airflow_env_eu"]


@pytest.mark.parametrize("value", [True, "true", "t", "yes"])
def test_the_providers_own_switch_turns_lineage_off(accept, value):
    validated = accept({}, "cluster", {"worker": {"airflow_env": {"AIRFLOW__OPENLINEAGE__DISABLED": value}}})
    assert validated.runtime("worker")["sections"]["openlineage"] == {"disabled": "True"}
    assert validated.runtime("worker")["environment"]["AIRFLOW__OPENLINEAGE__DISABLED"] == "True"
    assert validated.runtime("one")["sections"]["openlineage"]["namespace"] == "prod"


def test_without_a_backend_lineage_is_off_and_the_play_says_so(accept):
    validated = accept({}, {"airflow": ["one"]})
    assert validated.runtime()["sections"]["openlineage"] == {"disabled": "True"}
    assert validated.everything()["proof"]["coverage"]["problems"]


def test_a_ca_file_gives_its_certificates_and_not_its_key(accept, folder):
    (folder / "windows.pem").write_bytes(
        b"\xef\xbb\xbf" + (folder / "tls/authority.pem").read_bytes().replace(b"\n", b"\r\n")
    )
    validated = accept(backend(url="https://h", ca_cert="windows.pem"), "bare")
    assert connection_of(validated)["ca_cert"] == (folder / "tls/ca.pem").read_text()


def test_all_faults_come_at_once_and_each_only_once(validate):
    faults = validate({"airflow_verison": 1, "marquez_port": "x", **lineage(namespace="a b")}, "cluster").faults
    assert sorted(fault.split()[0] for fault in faults) == [
        "airflow_lineage.namespace",
        "airflow_verison",
        "marquez_port",
    ]
    assert faults[0].endswith("(on db, one, web and 2 more)")


@pytest.mark.parametrize(
    ("directory", "file", "environment"),
    [
        ("/a/inventories/staging", "hosts.yml", "staging"),
        ("/a/inventories", "staging.ini", "staging"),
        ("/a/inventories", "hosts.yml", "default"),
        ("/home/a/clone-2", "hosts.yml", "default"),
    ],
)
def test_the_environment_has_the_same_name_in_every_clone(accept, directory, file, environment):
    validated = accept({"inventory_dir": directory, "inventory_file": f"{directory}/{file}"})
    assert of_airflow(validated.stack.host("one"))["namespace"] == environment


def test_every_default_is_sound(accept):
    defaults = {name: spec["default"] for name, spec in schema.variables().items() if "default" in spec}
    assert accept(defaults).everything() == accept().everything()


def test_the_gateway_and_containers_may_take_a_low_port(accept):
    accept({"gateway_enabled": True, "gateway_airflow_port": 443, "marquez_web_port": 80})


@pytest.mark.parametrize("group", ["marquez_server", "airflow_triggerer", "trino"])
def test_a_group_that_only_sounds_like_ours_gets_a_warning(accept, group):
    (warning,) = accept(lineage(enabled=False), {"airflow": ["one"], group: ["two"]}).stack.warnings
    assert warning.startswith(f"The group {group} means nothing")


def test_a_lower_case_airflow_variable_gets_a_warning(accept):
    (warning,) = accept({"airflow_env": {"airflow__core__parallelism": 4}}).stack.warnings
    assert "write AIRFLOW__CORE__PARALLELISM" in warning


def test_an_environment_value_that_yaml_may_have_shortened_is_refused(validate):
    environment = {"TOOL_VERSION": 1.10, "QUOTED": "1.10", "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": 45.5}
    (fault,) = validate({"airflow_env": environment}).faults
    assert fault.startswith("airflow_env.TOOL_VERSION is not text")


@pytest.mark.parametrize(
    ("variables", "waits"),
    [
        ({"airflow_system_packages": ["jq"]}, False),
        ({"airflow_packages": ["pyodbc"]}, False),
        ({"airflow_packages": ["pyodbc"], "airflow_system_packages": ["unixodbc-dev"]}, True),
    ],
)
def test_a_build_waits_for_system_packages_that_it_may_compile_against(accept, variables, waits):
    assert accept(variables).view("airflow")["release"]["build_needs_system"] is waits
