"""The roles in a user's own play, with variables given there and none of the collection's groups."""

import json

import pytest

SERVICES = ("docker", "marquez", "lineage-gateway", "lineage-relay-marquez", "lineage-redis", "airflow-scheduler")
TIMERS = ("lineage-housekeeping", "lineage-backup", "lineage-monitor")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return tmp_path_factory.mktemp("report") / "report.html"


@pytest.fixture(scope="module", autouse=True)
def play(stack, report):
    return stack.own_play("roles.yml", variables={"lineage_report_path": str(report)})


def test_the_play_proves_lineage_and_reports_it(play, report):
    assert "Lineage works" in play.text
    assert "lineage_canary.copy" in report.read_text()


@pytest.mark.parametrize("unit", [*SERVICES, *(f"{name}.timer" for name in TIMERS)])
def test_unit_runs_and_is_enabled(stack, unit):
    assert stack.run("solo", f"systemctl is-active {unit}; systemctl is-enabled {unit}").split() == [
        "active",
        "enabled",
    ]


def test_the_variables_of_a_roles_call_reach_the_host(stack):
    assert "maxSize: 7" in stack.run("solo", "cat /etc/marquez/marquez.yml")
    assert stack.run("solo", "PGPASSWORD=shop-test-password psql -h 127.0.0.1 -U shop -XAtc 'SELECT user'") == "shop"
    assert "NOAUTH" in stack.run("solo", "redis-cli ping", check=False)
    assert stack.run("solo", "REDISCLI_AUTH=redis-test-password redis-cli ping") == "PONG"


def test_both_databases_are_backed_up(stack):
    assert list(json.loads(stack.run("solo", "cat /etc/lineage-stack/backup.json"))) == ["airflow", "marquez"]


@pytest.mark.extended
def test_a_second_run_changes_nothing(stack):
    assert stack.own_play("roles.yml", "--skip-tags=read").changed == 0
