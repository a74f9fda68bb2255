"""Rows as Airflow leaves them, and the end that each try has."""

from datetime import UTC, datetime, timedelta

import pytest

from lineage_agent.reconciling.outcomes import Run, Try, of_try

EARLY = datetime(2024, 1, 1, tzinfo=UTC)
LATE = EARLY + timedelta(minutes=1)
# Airflow ends an unfinished try as it archives it, after the row's last update.
INTERRUPTED = {"state": "failed", "updated_at": EARLY, "end_date": LATE}
FAILED = {"state": "failed", "end_date": EARLY, "updated_at": LATE}


def first_try(row, archived=None, *, history=True, **run):
    current = {("t", -1): Try("t", -1, **{"try_number": 1} | row)} if row else {}
    kept = {("t", -1, 1): Try("t", -1, 1, **archived)} if archived else {}
    run = Run("d", "r", EARLY, **{"state": "running"} | run, current=current, history=kept if history else None)
    return of_try(run, "t", -1, 1)


@pytest.mark.parametrize("state", ["scheduled", "queued", "running", "deferred", "up_for_reschedule"])
def test_an_unfinished_try_has_no_end(state):
    assert first_try({"state": state}) is None
    assert first_try({"state": state, "try_number": 0}, history=False) is None


def test_a_try_that_runs_on_after_it_was_archived_has_no_end():
    assert first_try({"state": "running"}, INTERRUPTED) is None


@pytest.mark.parametrize(
    ("row", "archived", "end"),
    [
        pytest.param({"state": "success"}, None, "COMPLETE success", id="succeeded"),
        pytest.param({"state": "skipped"}, None, "COMPLETE skipped", id="skipped"),
        pytest.param({"state": "removed"}, None, "ABORT removed", id="removed"),
        pytest.param(None, None, "ABORT deleted", id="deleted"),
        pytest.param({"state": None, "try_number": 0}, None, "ABORT deleted", id="deleted and triggered again"),
        pytest.param({"state": "running", "try_number": 2}, INTERRUPTED, "FAIL failed", id="retried"),
        pytest.param({"state": None}, INTERRUPTED, "FAIL failed", id="reset after a reboot"),
        pytest.param({"state": None}, None, "FAIL failed", id="reset after a reboot, on Airflow 2"),
        pytest.param({"state": "success", "try_number": 2}, None, "FAIL failed", id="reset and run again"),
        pytest.param({"state": "restarting"}, INTERRUPTED, "ABORT cleared", id="being cleared"),
        pytest.param({"state": "success", "try_number": 2, "max_tries": 1}, INTERRUPTED, "ABORT cleared", id="cleared"),
        pytest.param({"state": None, "max_tries": 1}, FAILED, "FAIL failed", id="cleared after it had failed"),
        pytest.param({"state": None, "max_tries": 1}, {"state": "success"}, "COMPLETE success", id="cleared later"),
    ],
)
def test_a_try_ends_as_its_rows_say(row, archived, end):
    found = first_try(row, archived)
    assert f"{found.event_type} {found.state}" == end


@pytest.mark.parametrize(("ended", "end"), [(None, "ABORT"), (LATE, "ABORT"), (EARLY, "COMPLETE")])
def test_only_a_task_that_its_dag_run_cut_short_is_aborted(ended, end):
    assert first_try({"state": "skipped", "end_date": ended}, state="failed", end_date=LATE).event_type == end


def test_an_end_that_was_sent_is_overruled_only_by_a_state_that_contradicts_it():
    assert "FAIL" not in first_try({"state": "success"}).accepts
    assert "COMPLETE" not in first_try({"state": "failed"}).accepts
    assert "COMPLETE" in first_try({"state": "removed"}).accepts
    assert "COMPLETE" in first_try(None).accepts
    assert "COMPLETE" in first_try({"state": None}, history=False).accepts
    assert first_try({"state": "success"}, INTERRUPTED).accepts >= {"COMPLETE", "FAIL"}  # marked before its retry
