import psycopg
import pytest
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from lineage_agent.monitoring.metrics import statsd
from lineage_agent.monitoring.metrics.postgresql import Postgresql


def samples(collector):
    families = text_string_to_metric_families(generate_latest(collector).decode())
    return {(one.name, *sorted(one.labels.values())): one.value for family in families for one in family.samples}


def taken(*lines, clock=lambda: 0):
    collector = statsd.Statsd(clock)
    collector.take("\n".join(lines).encode(errors="surrogateescape"))
    return collector


def test_counters_add_up_gauges_are_set_or_changed_and_timers_are_in_seconds():
    found = samples(
        taken(
            *["airflow.ti.finish,dag_id=a.b,run_id=1,state=success:1|c"] * 2,
            "airflow.ti.finish,state=success,dag_id=a.b:1|c|@0.5",
            *(f"airflow.pool.open_slots,pool_name=p:{value}|g" for value in ("9", "5", "-2")),
            *(f"airflow.task.duration:{value}|ms" for value in ("1500.0", "500")),
        )
    )
    assert found == {
        ("airflow_ti_finish_total", "a.b", "success"): 4,
        ("airflow_pool_open_slots", "p"): 3,
        ("airflow_task_duration_seconds_count",): 2,
        ("airflow_task_duration_seconds_sum",): 2,
        ("lineage_statsd_dropped_total",): 0,
    }


@pytest.mark.parametrize(
    "name", ["dag.a.b.duration", "ti.finish.a.b.success", "dagrun.duration.failed.a", "operator_failures_BashOperator"]
)
def test_a_name_that_repeats_its_tags_is_left_out(name):
    assert samples(taken(f"airflow.{name},dag_id=a:1|c")) == {("lineage_statsd_dropped_total",): 0}


def test_what_a_dag_may_send_neither_breaks_the_page_nor_poses_as_another_metric():
    bad = [
        "up:0|g",
        "airflow.a:nan|g",
        "airflow.a:1|c|@0",
        "airflow.a:1e999|c",
        "airflow.a:x|c",
        "\udcff",
        "airflow.a:1|s",
    ]
    found = samples(taken(*bad, 'airflow.é{,__name__="\\,=b,1=c:1|g'))
    assert found == {("lineage_statsd_dropped_total",): len(bad), ("airflow___", '"\\'): 1}


def test_series_are_limited_and_a_gauge_that_nobody_sets_goes(monkeypatch):
    monkeypatch.setattr(statsd, "MOST_SERIES", 2)
    now = [0]
    collector = taken("airflow.a:1|g", "airflow.b:1|c", "airflow.c:1|c", "airflow.b:1|c", clock=lambda: now[0])
    assert samples(collector) == {("airflow_a",): 1, ("airflow_b_total",): 2, ("lineage_statsd_dropped_total",): 1}
    now[0] = 3600
    assert ("airflow_a",) not in samples(collector)


def test_postgresql_answers_an_ordinary_owner_and_says_when_it_is_down(postgresql_socket):
    with psycopg.connect(host=postgresql_socket, user="postgres", autocommit=True) as admin:
        admin.execute("CREATE ROLE measured LOGIN PASSWORD 'p'")
        admin.execute("CREATE DATABASE measured OWNER measured")
    url = f"postgresql://measured:p@/measured?host={postgresql_socket}"
    found = samples(Postgresql({"url": url}))
    assert found["pg_up",] == found["pg_stat_activity_count", "active", "measured"] == 1
    assert found["pg_database_size_bytes", "measured"] > 1e6
    assert ("pg_stat_database_deadlocks", "measured") in found
    assert samples(Postgresql({"url": f"{url}&port=1"})) == {("pg_up",): 0}
