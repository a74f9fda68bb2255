"""What a proof must cover, and the lines with which a play ends."""

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils.verdict import summary

GENERIC = {"url": "https://catalog.example.com", "type": "generic"}
NOTHING = {"proof": False, "proven": [], "problems": [], "notices": []}
PROVEN = NOTHING | {"proof": True, "proven": ["marquez stored every event."]}


@pytest.mark.parametrize(
    ("variables", "groups", "runs", "problem"),
    [
        ({}, "single", True, None),
        ({}, {"airflow": ["one"], "catalogue": ["other"]}, False, "sends to no backend"),
        ({"airflow_lineage": {"console": True}}, {"airflow": ["one"]}, False, "sends to no backend"),
        ({"airflow_lineage": {"connection": GENERIC, "delivery": "direct"}}, "bare", False, "no relay to ask"),
        ({"airflow_lineage": {"connection": ["marquez", GENERIC], "delivery": "direct"}}, "single", True, "no relay"),
        ({"airflow_lineage": {"connection": GENERIC | {"prove": False}, "delivery": "direct"}}, "bare", False, None),
        ({"airflow_lineage": {"enabled": False}}, {"airflow": ["one"]}, False, None),
        ({"airflow_env": {"OPENLINEAGE_DISABLED": "true"}}, "single", False, None),
        ({"lineage_verify_enabled": False}, {"airflow": ["one"]}, False, None),
    ],
)
def test_unproven_fails_unless_the_inventory_says_so(accept, variables, groups, runs, problem):
    coverage = accept(variables, groups).view("lineage_verify")["coverage"]
    assert coverage["runs"] == runs
    assert [problem in text for text in coverage["problems"]] == ([True] if problem else [])
    assert runs or problem or coverage["notices"]


def test_an_engine_without_a_backend_is_unproven_too(accept):
    validated = accept({"spark_lineage": {"home": "/opt/spark"}}, {"spark": ["one"]})
    assert "Spark on one sends to no backend" in validated.view("spark_lineage")["coverage"]["problems"][0]


def test_one_verdict_covers_every_host(accept):
    stack = accept({}, "apart").stack
    lines, problems = summary(stack, [PROVEN, NOTHING | {"proven": ["Spark too."]}], {}, [], [])
    assert "Lineage works. marquez stored every event. Spark too." in lines
    assert problems == []
    for note, away, failed in [({"problems": ["A test fails."]}, [], []), ({}, ["lineage"], []), ({}, [], ["spark"])]:
        lines, problems = summary(stack, [PROVEN, NOTHING | note], {}, away, failed)
        assert len(problems) == 1
        assert "Lineage works" not in str(lines)


def test_notices_come_first_and_then_the_verdict_the_urls_and_critical_problems(accept):
    critical = {"one": [{"name": "backlog:marquez", "message": "Events were dropped."}]}
    lines, _ = summary(accept({}).stack, [PROVEN | {"notices": ["Mind this."]}], critical, [], [])
    assert lines[0] == "Mind this."
    assert [line.split()[0] for line in lines[-6:]] == ["Lineage", "Airflow:", "Log", "Marquez:", "Report:", "CRITICAL"]
    assert lines[-1] == "CRITICAL on one: backlog:marquez: Events were dropped."


@pytest.mark.parametrize(("name", "addresses"), [({}, 2), ({"gateway_hostname": "lineage.example.com"}, 1)])
def test_marquez_hosts_that_share_a_name_have_one_address(accept, name, addresses):
    database = {"marquez_database": {"host": "db.example.com", "password": "MADEUP"}}
    stack = accept(database | name, {"airflow": ["one"], "marquez": ["first", "second"]}).stack
    lines, _ = summary(stack, [PROVEN], {}, [], [])
    assert sum(line.startswith("Marquez:") for line in lines) == addresses


def test_what_status_prints_fits_a_terminal(accept):
    lines, _ = summary(accept({}).stack, [], {"one": [{"name": "disk", "message": "It is full. " * 20}]}, [], [])
    assert max(map(len, lines)) <= 120
    assert " ".join(lines).count("full.") == 20


def test_only_a_single_host_is_told_that_it_has_no_copy_and_only_a_proof_has_urls(accept):
    lines, _ = summary(accept({}).stack, [], {}, [], [])
    assert sum("copy" in line for line in lines) == 1
    assert "http" not in str(lines)
    assert "copy" not in str(summary(accept({}, "apart").stack, [PROVEN], {}, [], []))


def test_the_proof_of_direct_delivery_asks_no_relay_of_another_producer(accept):
    variables = {"airflow_lineage": {"delivery": "direct"}, "spark_lineage": {"home": "/opt/spark"}}
    validated = accept(variables, {"airflow": ["one"], "marquez": ["one"], "spark": ["one"]})
    inputs = {"keys": validated.read("airflow"), "marquez": validated.read("marquez")}
    assert validated.view("lineage_verify", "request", **inputs)["relays"] is None
