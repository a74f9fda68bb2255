"""What each host serves to a Prometheus."""

import pytest

ON = {"lineage_metrics_enabled": True}


def sources(validated, host):
    return [target["labels"]["source"] for target in validated.view("lineage_metrics", host=host)["targets"]]


def test_each_host_serves_its_own_parts_over_tls(accept):
    validated = accept(ON, "cluster")
    assert {host: sources(validated, host) for host in ("db", "worker", "lineage")} == {
        "db": ["postgresql/airflow", "monitor"],
        "worker": ["airflow", "relay/marquez", "monitor"],
        "lineage": ["marquez", "postgresql/marquez", "monitor"],
    }
    assert all("tls" in roles for roles in validated.plan.values())
    assert validated.runtime("worker")["sections"]["metrics"]["statsd_port"] == "9125"


def test_nothing_listens_unless_it_is_asked_for(accept):
    validated = accept()
    assert "lineage_metrics" not in validated.plan["one"]
    assert "metrics" not in validated.runtime()["sections"]


def test_the_inventorys_own_collector_keeps_airflows_metrics(accept):
    validated = accept(ON | {"airflow_metrics": {"type": "statsd"}})
    assert "airflow" not in sources(validated, "one")
    assert validated.runtime()["sections"]["metrics"]["statsd_port"] == "8125"
    assert any("airflow_metrics" in warning for warning in validated.stack.warnings)


@pytest.mark.parametrize(
    ("variables", "fault"),
    [
        ({"lineage_metrics_prometheus": {"host": "nowhere"}}, "which the inventory lacks"),
        ({"lineage_metrics_prometheus": {"dir": "relative"}}, "absolute path"),
        ({"lineage_metrics_password": "ends in a space "}, "is not usable"),
        ({"lineage_metrics_port": 8080}, "are both port 8080"),
    ],
)
def test_refusals(validate, variables, fault):
    (found,) = validate(ON | variables).faults
    assert fault in found
