"""Hosts in airflow_existing."""

import pytest
import yaml

GIVEN = {"airflow_existing_virtualenv": "/srv/venv/", "airflow_existing_units": ["flow", "flow@web.service"]}
ALONE = {"airflow_existing": ["one"]}
BESIDE = {"airflow_existing": ["one", "two"], "airflow": ["own"], "marquez": ["own"]}
FOREIGN = {"connection": {"url": "https://catalog.example.com", "token": "s3cret", "ca_cert": "tls/ca.pem"}}


def test_such_a_host_gets_only_the_agent_and_a_relay(accept):
    validated = accept(GIVEN | {"airflow_lineage": FOREIGN}, ALONE)
    assert validated.plan == {"one": ["airflow_existing", "lineage_agent", "openlineage", "stack_host"]}
    assert validated.view("airflow_existing")["airflow"]["units"] == ["flow.service", "flow@web.service"]
    assert "s3cret" not in str(validated.view("airflow_existing", "provider", gateway={}))
    proof = validated.view("airflow_existing", "request", gateway={})["proof"]
    assert (proof["marquez"], [relay["name"] for relay in proof["relays"]]) == (None, ["airflow"])


def test_a_direct_token_is_hidden_and_its_ca_stays_out_of_the_owners_folders(accept):
    validated = accept(GIVEN | {"airflow_lineage": FOREIGN | {"delivery": "direct"}}, ALONE)
    config, ca = validated.view("airflow_existing", "provider", gateway={})["files"]
    assert (config["secret"], config["mode"]) == (True, "0640")
    assert yaml.safe_load(config["content"])["transport"]["http"][0]["ca_cert"] == ca["path"]
    assert ca["path"].startswith("/etc/lineage-stack/")


def test_switched_off_it_needs_no_variables_and_keeps_only_what_other_roles_use(accept):
    off = {"airflow_lineage": {"enabled": False}}
    assert accept(off, ALONE).view("airflow_existing")["unused"] == ["relays", "agent"]
    shared = accept(off, ALONE | {"marquez": ["one"]})
    assert shared.view("airflow_existing")["unused"] == ["relays"]
    assert shared.view("housekeeping")["limits"]["foreign_airflow"]


def test_several_hosts_are_checked_by_all_their_relays_and_not_by_the_managed_airflows(accept):
    request = accept(GIVEN, BESIDE).view("airflow_existing", "request", gateway={})
    assert (list(request["remote_relays"]), request["proof"]["relays"]) == (["one", "two"], None)


@pytest.mark.parametrize(
    ("variables", "groups", "words"),
    [
        ({"airflow_existing_units": ["flow"]}, BESIDE, "airflow_existing_virtualenv is missing"),
        (GIVEN | {"airflow_existing_units": []}, BESIDE, "airflow_existing_units is missing"),
        (GIVEN | {"airflow_existing_units": ["airflow-*"]}, BESIDE, "one systemd service"),
        (GIVEN | {"airflow_existing_units": ["airflow.target"]}, BESIDE, "one systemd service"),
        (GIVEN | {"airflow_existing_home": "~/airflow"}, BESIDE, "absolute path"),
        (GIVEN, BESIDE | {"airflow_worker": ["one"]}, "both airflow_existing and airflow_worker"),
        (GIVEN, ALONE, "nowhere to send"),
    ],
)
def test_a_fault_names_its_cause(validate, variables, groups, words):
    (fault,) = validate(variables, groups).faults
    assert words in fault
