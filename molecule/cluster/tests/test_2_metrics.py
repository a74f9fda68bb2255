"""A real Prometheus on another host, with the files that the play wrote there."""

import re
import uuid
from urllib.parse import urlencode

import pytest

from stack import settles, wait_for

FOLDER = "/etc/prometheus/lineage-cluster"
AIRFLOW = ("main", "standby", "small", "large")
EVENT = {"eventType": "COMPLETE", "eventTime": "2020-01-01T00:00:00Z", "producer": "urn:test"}


@pytest.fixture(scope="module")
def query(stack):
    """The rules are the shipped ones, without their waiting times and with windows of half a minute."""
    rules = re.sub(r"(?m)^ +for: .*\n", "", stack.run("office", f"cat {FOLDER}/rules.yml"))
    stack.write("office", "/etc/prometheus/quick.yml", re.sub(r"\[\d+[mh]\]", "[30s]", rules))
    config = "global: {scrape_interval: 5s, evaluation_interval: 2s}\nrule_files: [quick.yml]\n"
    stack.write("office", "/etc/prometheus/prometheus.yml", f"{config}scrape_config_files: [{FOLDER}/scrape.yml]")
    stack.run("office", "systemctl unmask prometheus && systemctl restart prometheus")
    wait_for("Prometheus", lambda: "ready to receive" in stack.run("office", "journalctl -u prometheus --since=-1min"))

    def query(expression, *labels):
        url = f"http://127.0.0.1:9090/api/v1/query?{urlencode({'query': expression})}"
        found = stack.request("office", "GET", url)[1]["data"]["result"]
        return {" ".join(one["metric"].get(label, "") for label in labels).strip() for one in found}

    yield query
    stack.run("office", "systemctl stop prometheus")


def firing(query):
    return query('ALERTS{alertstate="firing"}', "alertname", "instance")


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


def pulse(stack, *hosts):
    for host in hosts:
        stack.run(host, "lineage-agent monitor pulse", check=False)


def test_a_sound_stack_fires_no_rule_and_a_stopped_relay_fires_its_own(stack, query):
    pulse(stack, "standby")
    settles(lambda: firing(query), set())
    stack.run("small", "systemctl stop lineage-relay-marquez")
    try:
        settles(lambda: firing(query) & {"LineageRelayDown small"}, {"LineageRelayDown small"})
    finally:
        stack.run("small", "systemctl start lineage-relay-marquez")


@pytest.mark.extended
def test_an_outage_of_marquez_fires_its_rules(stack, query):
    stack.run("graph", "systemctl stop marquez marquez-db")
    try:
        event = EVENT | {"run": {"runId": str(uuid.uuid4())}, "job": {"namespace": "n", "name": "j"}}
        assert stack.request("small", "POST", "http://127.0.0.1:5010/api/v1/lineage", event)[0] == 201
        pulse(stack, "main")
        right = {"LineageTargetDown graph", "LineageDatabaseDown graph", "LineageCheckBreached main"}
        right.add("LineageDeliveryLate small")
        settles(lambda: firing(query) & right, right, 400)
    finally:
        stack.run("graph", "systemctl start marquez-db marquez")
    settles(lambda: query("lineage_relay_backlog_events > 0", "instance"), set(), 300)
    pulse(stack, *AIRFLOW, "graph")


@pytest.mark.extended
def test_stopped_schedulers_and_a_crowded_database_fire_theirs(stack, airflow, query):
    for host in ("main", "standby"):
        stack.run(host, "systemctl stop airflow-scheduler")
    crowd = 140 - int(stack.airflow_sql("main", "SELECT sum(numbackends) FROM pg_stat_database"))
    idle = f"for _ in $(seq {crowd}); do sleep 120 | psql & done; wait"
    stack.run("main", ["systemd-run", "--collect", "--unit=crowd", "--uid=postgres", "sh", "-c", idle])
    try:
        right = {"LineageSchedulerSilent", "LineageDatabaseNearlyFull main"}
        settles(lambda: firing(query) & right, right)
    finally:
        stack.run("main", "systemctl stop crowd")
        for host in ("main", "standby"):
            stack.run(host, "systemctl start airflow-scheduler")
    airflow.await_health()
