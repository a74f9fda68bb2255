"""Where the audit is made, and with which settings."""

import json

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils.steps import stages
from lineage_agent.monitoring.audit.auditor import Settings

EXISTING = {"airflow_existing_virtualenv": "/srv/venv", "airflow_existing_units": ["flow"]}
READER = {"username": "reader", "password": "s3cret"}


def audited(validated, checked=False):
    facts = {name: {} for name in validated.plan} if checked else {}
    steps = stages(validated.stack, validated.plan, facts, lambda tags: True)["proof"]
    return [name for step in steps if step["tasks"] == "audit" for name in step["hosts"]]


def of_verify(validated, host="one"):
    return validated.view("lineage_verify", "audit", host, gateway=validated.read("marquez"))


def of_monitor(validated, host="one"):
    files = validated.view("lineage_monitor", host=host)["files"]
    return json.loads(next(file["content"] for file in files if file["path"].endswith("/monitor.json")))


def test_a_cluster_is_audited_on_one_host_through_the_gateway_and_never_by_site(accept):
    validated = accept({"marquez_retention_days": 30}, "cluster")
    assert (audited(validated), audited(validated, checked=True)) == (["one"], [])
    found = of_verify(validated)
    assert found["needs_gateway"]
    assert found["options"]["marquez"]["password"] == "generated-gateway_verify_password"
    assert found["options"]["settings"] == of_monitor(validated)["audit"]
    settings = Settings(**found["options"]["settings"])
    assert (settings.hours, settings.retention_days, settings.spool) == (24, 30, "/var/spool/lineage/marquez")
    others = {name: of_monitor(validated, name) for name in ("web", "worker", "lineage")}
    assert [name for name in others if others[name]["audit"]] == []
    assert [name for name in others if others[name]["reconciler"]] == ["web", "worker"]


def test_a_worker_whose_lineage_is_off_is_left_out(accept):
    groups = {"airflow_scheduler": ["one"], "airflow_webserver": ["one"], "airflow_worker": ["on", "off"]}
    hosts = {"off": {"airflow_lineage": {"enabled": False}}}
    validated = accept({}, groups | {"airflow_db": ["one"], "marquez": ["one"]}, hosts)
    assert of_monitor(validated)["audit"]["silent_hosts"] == [validated.stack.host("off").address]
    assert of_monitor(validated, "off")["reconciler"] is None


def test_another_marquez_is_read_with_its_readers_login_and_another_backend_not_at_all(accept):
    connection = {"url": "https://lineage.example.com", "token": "posts"}
    marquez = accept({"airflow_lineage": {"connection": connection | {"type": "marquez", "reader": READER}}}, "bare")
    assert of_verify(marquez)["options"]["marquez"].items() >= READER.items()
    other = accept({"airflow_lineage": {"connection": connection}}, "bare")
    assert of_verify(other)["notices"] == [
        "The Airflow on one is not audited, since it has no backend that can be read."
    ]
    assert (audited(other), of_verify(other)["options"], of_monitor(other)["audit"]) == (["one"], None, None)


def test_an_existing_airflow_is_audited_beside_our_own(accept):
    validated = accept(EXISTING, {"airflow_existing": ["theirs"], "airflow": ["one"], "marquez": ["one"]})
    assert sorted(audited(validated)) == ["one", "theirs"]
    options = of_verify(validated, "theirs")["options"]
    assert (options["existing"]["units"], "airflow" in options["settings"]) == (["flow.service"], False)


@pytest.mark.parametrize("off", [{"lineage_audit_hours": 0}, {"airflow_lineage": {"enabled": False}}])
def test_it_can_be_off(accept, off):
    validated = accept(off)
    assert (audited(validated), of_monitor(validated)["audit"]) == ([], None)


def test_the_period_has_a_limit(validate):
    (fault,) = validate({"lineage_audit_hours": 745}).faults
    assert "lineage_audit_hours" in fault
