"""A run counts as missing only ten minutes after its end. This comes last, so that the other tests fill that time."""

import pytest

from stack import settles

pytestmark = pytest.mark.extended


def test_a_run_that_marquez_lacks_fails_verify_until_it_is_accepted(stack, audit):
    for table in ("lineage_events", "runs"):
        stack.marquez_sql("solo", f"DELETE FROM {table} WHERE job_name = 'run_timeout.slow'")
    settles(lambda: audit()["missing"], 1, 660)
    assert "run_timeout.slow (missing" in stack.play("verify", fails=True).text
    stack.run("solo", "lineage-agent audit --accept")
    assert audit()["problem"] is None
