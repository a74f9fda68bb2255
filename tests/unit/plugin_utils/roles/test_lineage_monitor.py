"""Which host watches what, and which checks and alerts an inventory may declare."""

import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml

from lineage_agent.alerts import load_alert_config
from lineage_agent.monitoring.monitor import declared
from lineage_agent.monitoring.monitor.config import Config

DOCS = Path(__file__).parents[4] / "docs"
SERVER = {"host": "db.example.com", "name": "shop", "user": "reader", "password": "s3cr3t@/ ?"}
FRESH = {"name": "fresh", "kind": "freshness", "database": SERVER, "table": "t", "column": "c", "sla_minutes": 90}
DUCK = {"name": "duck", "kind": "schema-drift", "database": {"path": "/srv/w.duckdb"}, "table": "t"}
MAIL = {"host": "smtp.example.com", "sender": "a@example.com", "to": ["b@example.com"]}
SMTP = {"host": "smtp.example.com", "sender": "Airflow <a@example.com>", "user": "u", "password": "p"}
ADMIN = {"airflow_smtp": SMTP, "airflow_admin": {"email": "admin@example.com"}}
ENGINES = {"airflow": ["one"], "marquez": ["one"], "spark": ["spark"]}


def files(validated, host="one"):
    found = validated.view("lineage_monitor", host=host)["files"]
    found += validated.view("lineage_monitor", "marquez_files", host, gateway=validated.read("marquez"))
    return {Path(file["path"]).name: file["content"] for file in found if "content" in file}


def config(validated, host="one"):
    return Config(**json.loads(files(validated, host)["monitor.json"]))


def hosts_with(validated, unit):
    monitored = [host for host, roles in validated.plan.items() if "lineage_monitor" in roles]
    return [host for host in monitored if {"name": unit} in validated.view("lineage_monitor", host=host)["triggers"]]


@pytest.mark.parametrize(
    ("groups", "expected"),
    [("single", ["one"]), ("apart", ["one"]), ("cluster", ["one"]), ("bare", []), ({"marquez": ["m"]}, ["m"])],
)
def test_every_host_has_a_pulse_and_one_watches_the_lineage(accept, groups, expected):
    validated = accept({}, groups)
    assert hosts_with(validated, "lineage-monitor-pulse.timer") == list(validated.plan)
    assert hosts_with(validated, "lineage-monitor.timer") == expected
    assert [host for host in validated.plan if (config(validated, host).marquez or {}).get("watched")] == expected


def test_marquez_watches_itself_when_airflow_does_not(accept):
    for variables in ({"airflow_lineage": {"enabled": False}}, {"lineage_monitor_enabled": False}):
        validated = accept({}, "apart", hosts={"one": variables})
        assert hosts_with(validated, "lineage-monitor.timer") == ["lineage"]
        assert config(validated, "lineage").canary is None


def test_each_host_of_a_cluster_watches_what_it_has(accept):
    validated = accept({}, "cluster")
    found = {host: config(validated, host) for host in validated.plan}
    assert [host for host in found if found[host].scheduler_url] == ["one"]
    assert {host: list(c.backups["records"]) for host, c in found.items() if c.backups["records"]} == {
        "db": ["airflow"],
        "lineage": ["marquez"],
    }
    assert {host for host in found if found[host].certificates["files"]} == {"db", "web", "lineage", "one"}
    assert {host for host in found if found[host].spools} == {"one", "web", "worker"}
    assert {host for host in found if found[host].store["others"] is not None} == {"one", "lineage"}
    assert "lineage-verify:generated-gateway_verify_password@" in files(validated)["marquez.url"]
    assert "marquez.url" not in files(validated, "web")
    assert validated.view("lineage_monitor", "marquez_files", gateway={"unreachable": True}) == []


def test_a_check_has_one_timer_and_is_wherever_tasks_run(accept):
    validated = accept({"lineage_checks": [FRESH, DUCK | {"host": "lineage"}]}, "cluster")
    assert hosts_with(validated, "lineage-check-fresh.timer") == ["one"]
    assert hosts_with(validated, "lineage-check-duck.timer") == ["lineage"]
    assert [host for host in validated.plan if "fresh" in config(validated, host).checks] == ["one", "worker"]
    assert [host for host in validated.plan if validated.view("lineage_monitor", host=host)["duckdb"]] == ["lineage"]
    assert {"fresh", "canary"} <= set(config(validated).adopted) & set(config(validated, "worker").delegated)


def test_an_engines_host_has_the_monitor_only_for_checks_of_its_own(accept):
    assert "lineage_monitor" not in accept({"lineage_checks": [FRESH]}, ENGINES).plan["spark"]
    validated = accept({}, ENGINES, hosts={"spark": {"lineage_checks": [FRESH]}})
    assert hosts_with(validated, "lineage-check-fresh.timer") == ["spark"]
    assert config(validated, "spark").store is None


def test_a_shared_deadman_url_has_one_caller(accept):
    own = {"lineage": {"lineage_monitor_deadman_url": "https://example.com/b"}}
    validated = accept({"lineage_monitor_deadman_url": "https://example.com/a"}, "cluster", own)
    assert [host for host in validated.plan if config(validated, host).deadman_url] == ["one", "lineage"]


def test_the_agent_reads_what_the_inventory_gives(accept, tmp_path):
    connection = {"id": "shop", "type": "postgres", "host": "::1", "schema": "a b", "login": "u", "password": "p"}
    nulls = {"name": "n", "kind": "distribution", "table": "t", "column": "c", "max_null_percent": "0.5"}
    validated = accept(
        {
            "airflow_connections": [connection],
            "lineage_checks": [FRESH, nulls | {"database": {"connection": "shop"}, "every_minutes": 0}],
            "lineage_alerts": {
                "webhook": {"url": "https://hooks.slack.com/services/x"},
                "email": MAIL | {"user": "u", "password": "p"},
            },
        }
    )
    checks = config(validated).checks
    assert unquote(urlsplit(checks["fresh"]["database"]["url"]).password) == SERVER["password"]
    assert checks["n"]["database"]["url"] == "postgresql://u:p@[::1]:5432/a%20b?sslmode=prefer"
    assert declared.definition(checks["n"]).max_null_percent == 0.5
    assert hosts_with(validated, "lineage-check-n.timer") == []
    for name, content in files(validated).items():
        (tmp_path / name).write_text(content)
    alerts = load_alert_config(tmp_path / "alerts.json")
    assert (alerts.webhook.format, Path(alerts.email.password_file).read_text()) == ("slack", "p")


def channels(validated, folder, host="one"):
    for name, content in files(validated, host).items():
        (folder / name).write_text(content)
    return load_alert_config(folder / "alerts.json")


def test_without_a_channel_the_admin_is_mailed_from_every_host(accept, tmp_path):
    validated = accept({}, "apart", {"one": ADMIN})
    for host in ("one", "lineage"):
        email = channels(validated, tmp_path, host).email
        assert (email.host, email.port, email.sender) == ("smtp.example.com", 587, "a@example.com")
        assert (email.to, Path(email.password_file).read_text()) == (["admin@example.com"], "p")
        assert validated.view("lineage_monitor", "channel_notice", host) is None
    assert not channels(accept(ADMIN | {"lineage_alerts": {"webhook": {"url": "https://a.test"}}}), tmp_path).email


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({}, "or airflow_smtp and airflow_admin.email."),
        ({"airflow_smtp": SMTP}, "or airflow_admin.email."),
        (ADMIN | {"airflow_smtp": SMTP | {"password": "pässword"}}, "one line of ASCII"),
    ],
)
def test_a_notice_says_why_alerts_reach_nobody(accept, tmp_path, variables, advice):
    validated = accept(variables)
    assert advice in validated.view("lineage_monitor", "channel_notice")
    assert not channels(validated, tmp_path).email


def test_what_is_allowed_unencrypted_reaches_the_agent(accept, tmp_path):
    plain = {"security": "none", "user": "u", "password": "p", "allow_plaintext": True}
    given = {"webhook": {"url": "http://example.com/x", "allow_http": True}, "email": MAIL | plain}
    deadman = {"lineage_monitor_deadman_url": "http://example.com/y", "lineage_monitor_deadman_allow_http": True}
    validated = accept({"lineage_alerts": given, **deadman})
    found = channels(validated, tmp_path)
    assert found.webhook.allow_http and found.email.allow_plaintext and config(validated).deadman_url
    assert channels(accept(ADMIN | {"airflow_smtp": SMTP | plain}), tmp_path).email.allow_plaintext


def test_every_host_shows_its_problems_as_a_unit_and_one_watches_retention(accept):
    validated = accept({"marquez_retention_days": 30}, "cluster")
    assert hosts_with(validated, "lineage-monitor-problems.path") == list(validated.plan)
    assert [host for host in validated.plan if config(validated, host).retention_unit] == ["lineage"]


def test_activity_is_that_of_the_inventorys_namespaces(accept):
    names = {"airflow_lineage": {"namespace": "prod"}, "spark_lineage": {"namespace": "batch"}}
    activity = config(accept(names, ENGINES)).activity
    assert activity["namespaces"] == ["batch", "prod"]
    assert "namespaces" not in config(accept({}, {"marquez": ["one"]})).activity


@pytest.mark.parametrize(
    ("given", "options"),
    [
        ({}, "sslmode=verify-full&sslrootcert=/etc/ssl/certs/ca-certificates.crt"),
        ({"sslmode": "require"}, "sslmode=require"),
    ],
)
def test_checks_and_the_store_verify_an_external_server(accept, given, options):
    server = SERVER | given
    variables = {"lineage_checks": [FRESH | {"database": server}], "marquez_database": server}
    found = config(accept(variables, {"marquez": ["one"]}))
    for access in (found.checks["fresh"]["database"], found.store["access"]):
        assert unquote(urlsplit(access["url"]).query) == options


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"kind": "fresh"}, "kind is"),
        ({"name": "a b"}, "It names a unit"),
        ({"name": "canary"}, "one of the monitor's own"),
        ({"sla_minutes": None}, "sla_minutes is missing. A freshness check needs it"),
        ({"sla_minutes": 0}, "lineage_checks[0]: sla_minutes must be a number"),
        ({"sla_minute": 5}, "Did you mean sla_minutes?"),
        ({"periods": 3}, "periods has no effect on a freshness check"),
        ({"timezone": "Mars/Olympus"}, "timezone 'Mars/Olympus' is unknown"),
        ({"every_minutes": -1}, "0 for no timer"),
        ({"at": 360}, "times of day in quotes"),
        ({"at": "06:00", "every_minutes": 5}, "both at and every_minutes"),
        ({"host": "nowhere"}, "not in the stack's groups"),
        ({"database": {}}, "has no source"),
        ({"database": "postgresql://a:s3cr3t@b/c"}, "Write a mapping"),
        ({"database": SERVER | {"path": "/a"}}, "has host and path"),
        ({"database": {"path": "w.duckdb"}}, "absolute path"),
        ({"database": {"path": "/w.duckdb", "user": "a"}}, "user has no effect beside path"),
        ({"database": {"host": "db"}}, "needs name and user"),
        ({"database": {"connection": "shop"}}, "no postgres entry of airflow_connections"),
    ],
)
def test_a_wrong_check_is_refused(validate, change, fault):
    check = {key: value for key, value in (FRESH | change).items() if value is not None}
    faults = "\n".join(validate({"lineage_checks": [check]}).faults)
    assert fault in faults
    assert "s3cr3t" not in faults


@pytest.mark.parametrize(
    ("variables", "fault"),
    [
        ({"lineage_checks": [FRESH, FRESH]}, "2 times"),
        ({"lineage_alerts": {"webhook": {"url": "example.com/s3cr3t"}}}, "webhook.url is no URL"),
        ({"lineage_alerts": {"email": MAIL | {"to": ["Ada <a@b>"]}}}, "bare addresses"),
        ({"lineage_alerts": {"email": MAIL | {"user": "a"}}}, "only one of user and password"),
        ({"lineage_alerts": {"email": MAIL | {"user": "a", "password": "s3cr3t", "security": "none"}}}, "unencrypted"),
        ({"airflow_smtp": SMTP | {"password": "s3cr3t", "security": "none"}}, "airflow_smtp.allow_plaintext"),
        ({"lineage_alerts": {"webhook": {"url": "http://example.com/s3cr3t"}}}, "webhook.allow_http"),
        ({"lineage_monitor_deadman_url": "http://example.com/s3cr3t"}, "lineage_monitor_deadman_allow_http"),
        ({"lineage_monitor_deadman_url": "s3cr3t"}, "deadman_url is no URL"),
        ({"lineage_monitor_disk": {"warning_percent": 99}}, "at most critical_percent"),
        ({"lineage_monitor_every_minutes": 4}, "Write 5 to"),
    ],
)
def test_a_wrong_setting_is_refused(validate, variables, fault):
    (found,) = validate(variables).faults
    assert fault in found
    assert "s3cr3t" not in found


def test_one_name_is_one_check(validate):
    validated = validate(
        {"lineage_checks": [FRESH]}, "apart", {"lineage": {"lineage_checks": [FRESH | {"table": "u"}]}}
    )
    assert validated.faults == ['The check "fresh" differs between one and lineage. Give each its own name.']


@pytest.mark.parametrize("page", ["guides/monitor", "guides/check-tables", "guides/send-alerts"])
def test_the_docs_examples_are_sound(accept, page):
    examples = re.findall(r"(?s)```yaml\n(lineage_.*?)```", (DOCS / f"{page}.md").read_text())
    assert examples
    for text in examples:
        validated = accept(yaml.safe_load(re.sub(r"{{ (\w+) }}", r"\1", text)))
        assert files(validated) != files(accept())


def test_a_marquez_on_airflows_own_loopback_is_not_that_of_the_group(accept):
    validated = accept({"airflow_lineage": {"connection": {"url": "http://127.0.0.1:5000"}}}, "apart")
    assert hosts_with(validated, "lineage-monitor.timer") == ["one", "lineage"]
    assert config(validated, "lineage").marquez["watched"]
