"""A real Prometheus on another host, with the files that the play wrote there."""

from stack import settles

FOLDER = "/etc/prometheus/lineage-cluster"
AIRFLOW = ("main", "standby", "small", "large")


def test_every_part_of_every_host_is_scraped(query):
    right = {f"{host} {source}" for host in AIRFLOW for source in ("airflow", "relay/marquez", "monitor")}
    right |= {"main postgresql/airflow", "graph postgresql/marquez", "graph marquez", "graph monitor"}
    settles(lambda: query("up == 1", "instance", "source"), right)


def test_the_metrics_say_what_has_happened(stack, airflow, query):
    assert airflow.finish(airflow.trigger("short")) == "success"
    finished = 'airflow_ti_finish_total{state="success", dag_id="short"} > 0'
    settles(lambda: query(finished, "task_id"), {"speak"})
    settles(lambda: query('airflow_dagrun_duration_success_seconds_sum{dag_id="short"} < 120', "dag_id"), {"short"})
    assert query('{job="airflow", __name__=~".*(short|speak|default_pool|lineage_canary).*"}', "__name__") == set()
    assert query("lineage_statsd_dropped_total > 0", "instance") == set()
    assert query("airflow_scheduler_heartbeat_total", "instance") == {"main", "standby"}
    assert query("pg_database_size_bytes > 1e6", "datname") == {"airflow", "marquez"}
    assert query("pg_settings_max_connections == 150", "instance") == {"main"}
    assert query("lineage_relay_delivered_total > 0", "instance") >= {"large", "small"}
    assert query('{job="marquez", __name__=~"marquez_.+"}', "instance") == {"graph"}


def test_nobody_reads_them_without_the_password(stack, ipv6):
    def read(login):
        return stack.report("office", login, f"https://[{ipv6('main')}]:9443/postgresql/airflow", f"{FOLDER}/ca.pem")

    assert [read(login) for login in ("", "prometheus:wrong")] == ["401", "401"]
    assert "pg_up 1" in read(f"prometheus:{stack.run('office', f'cat {FOLDER}/password')}")
    assert stack.host("office").file(f"{FOLDER}/password").mode == 0o640


def test_a_sound_stack_fires_no_rule_and_a_stopped_relay_fires_its_own(stack, firing, fires):
    stack.run("standby", "lineage-agent monitor pulse", check=False)
    settles(firing, set())
    stack.run("small", "systemctl stop lineage-relay-marquez")
    try:
        fires("LineageRelayDown small")
    finally:
        stack.run("small", "systemctl start lineage-relay-marquez")
