"""What a proof must cover, and the lines with which a play ends."""

import pytest

GENERIC = {"url": "https://catalog.example.com", "type": "generic"}
NOTHING = {"proven": [], "problems": [], "notices": [], "critical": [], "unreached": False}
PROVEN = NOTHING | {"proven": ["marquez stored every event."]}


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


def summary(validated, reports, failed=()):
    return validated.view("stack_state", "summary", reports=reports, failed=list(failed), urls=True)


def test_one_verdict_covers_every_host(accept):
    validated = accept({}, "apart")
    found = summary(validated, {"one": PROVEN, "lineage": NOTHING | {"proven": ["Spark too."]}})
    assert (found["lines"][0], found["problems"]) == ("Lineage works. marquez stored every event. Spark too.", [])
    for other, failed in [({"problems": ["A test fails."]}, []), ({"unreached": True}, []), ({}, ["spark"])]:
        found = summary(validated, {"one": PROVEN, "lineage": NOTHING | other}, failed)
        assert len(found["problems"]) == 1
        assert "Lineage works" not in str(found)


def test_critical_problems_come_last_and_a_single_host_has_no_copy(accept):
    report = PROVEN | {"critical": [{"name": "backlog:marquez", "message": "Events were dropped."}]}
    lines = summary(accept({}), {"one": report})["lines"]
    assert lines[-1] == "CRITICAL on one: backlog:marquez: Events were dropped."
    assert sum("copy" in line for line in lines) == 1
    assert not any("copy" in line for line in summary(accept({}, "apart"), {"one": PROVEN})["lines"])
