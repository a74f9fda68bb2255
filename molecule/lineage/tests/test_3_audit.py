"""The audit of all that the cases ran. The tests run in order."""

from stack import settles


def test_every_run_is_there_and_ended(audit):
    def shortfall():
        found = audit()
        return found["pending"], found["tries"]["offenders"], found["dag_runs"]["offenders"]

    settles(shortfall, (0, [], []), 300)


def test_verify_reports_the_shares_and_their_offenders(stack, audit):
    found, text = audit(), stack.play("verify").text
    assert found["tries"]["total"] > 45
    assert f"Tries that are there and ended: {found['tries']['total']} of {found['tries']['total']} (100%)" in text
    assert "plain.work" in [offender["name"] for offender in found["tasks"]["offenders"]]
    assert found["columns"]["good"] > 70
