"""The audit of all that the cases ran. The tests run in order."""

import json

import pytest

from stack import settles


def audit(stack):
    return json.loads(stack.run("solo", "lineage-agent audit --json", check=False))


def test_every_run_is_there_and_ended(stack):
    def shortfall():
        found = audit(stack)
        return found["pending"], found["tries"]["offenders"], found["dag_runs"]["offenders"]

    settles(shortfall, (0, [], []), 300)


def test_verify_reports_the_shares_and_their_offenders(stack):
    found, text = audit(stack), stack.play("verify").text
    assert found["tries"]["total"] > 45
    assert f"Tries that are there and ended: {found['tries']['total']} of {found['tries']['total']} (100%)" in text
    assert "plain.work" in [offender["name"] for offender in found["tasks"]["offenders"]]
    assert found["columns"]["good"] > 70


@pytest.mark.extended
def test_a_run_that_marquez_lacks_fails_verify_until_it_is_accepted(stack):
    for table in ("lineage_events", "runs"):
        stack.marquez_sql("solo", f"DELETE FROM {table} WHERE job_name = 'run_timeout.slow'")
    # A run counts as missing only ten minutes after its end.
    settles(lambda: audit(stack)["missing"], 1, 660)
    assert "run_timeout.slow (missing" in stack.play("verify", fails=True).text
    stack.run("solo", "lineage-agent audit --accept")
    assert audit(stack)["problem"] is None
