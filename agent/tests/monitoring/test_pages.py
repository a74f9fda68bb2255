"""What the monitor makes of the times that Marquez has measured."""

from types import SimpleNamespace

import pytest

from lineage_agent.monitoring.monitor import pages


@pytest.fixture
def check(tmp_path):
    def check(started="1.79E9", **medians):
        lines = [f'marquez_api_{timer}{{quantile="0.5",}} {seconds}' for timer, seconds in medians.items()]
        lines += ['marquez_api_JobResource_getJob{quantile="0.99",} 99.0', f"process_start_time_seconds {started}"]
        return pages.check(SimpleNamespace(metrics=lambda: "\n".join(lines)), str(tmp_path))

    return check


def test_a_slow_page_is_named_with_what_helps(check):
    found = check(JobResource_list=56.2, JobResource_getJob="5.0E-4", OpenLineageResource_create=30.0)
    assert (found.ok, found.severity, found.values) == (False, "warning", {"slowest": 56.2})
    assert "slow: the list of jobs takes 56 s. Set or lower marquez_retention_days" in found.message
    assert "ilum/marquez" in found.message


def test_the_fork_is_not_advised_where_it_runs_or_is_no_faster(check):
    for medians in ({"JobResource_getJob": 11.0}, {"JobResource_list": 11.0, "SimpleSearchResource_simpleSearch": 0.0}):
        found = check(**medians)
        assert (found.ok, "ilum" in found.message) == (False, False)


def test_a_page_stays_slow_until_it_is_measured_again_or_marquez_restarts(check):
    assert [check(JobResource_list=time).ok for time in (0.0, 20.0, 0.0, 2.0, 20.0)] == [
        True,
        False,
        False,
        True,
        False,
    ]
    assert check(started="1.80E9", JobResource_list=0.0).ok


def test_a_url_without_metrics_says_so(check):
    assert "serves no /metrics" in check().message
