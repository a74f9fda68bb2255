"""Each other rule fires in a real Prometheus. This comes last, since it loses events on purpose."""

import json
import secrets
import uuid

import pytest

pytestmark = pytest.mark.extended

HOSTS = ("main", "standby", "small", "large", "graph")
BOARD = "/var/lib/lineage-monitor/board/latest.json"


def post(stack, host, job):
    event = {"eventType": "COMPLETE", "eventTime": "2020-01-01T00:00:00Z", "producer": "urn:test", "job": job}
    return stack.request(
        host, "POST", "http://127.0.0.1:5010/api/v1/lineage", event | {"run": {"runId": str(uuid.uuid4())}}
    )[0]


def pulse(stack, host):
    stack.run(host, "lineage-agent monitor pulse", check=False)


def test_an_event_that_marquez_refuses(stack, fires):
    assert post(stack, "large", {"namespace": "n"}) == 201
    fires("LineageEventsSetAside large")


def test_an_outage_of_marquez_that_outlasts_a_spool(stack, fires):
    stack.run("graph", "systemctl stop marquez marquez-db")
    facets = {"sql": {"query": secrets.token_hex(50_000)}}
    for _ in range(50):
        post(stack, "small", {"namespace": "n", "name": "j", "facets": facets})
    fires("LineageEventsDropped small", "LineageSpoolNearlyFull small", "LineageDeliveryLate small")
    pulse(stack, "main")
    fires("LineageTargetDown graph", "LineageDatabaseDown graph", "LineageCheckBreached main")


def test_a_stopped_scheduler_and_a_crowded_database(stack, fires):
    for host in ("main", "standby"):
        stack.run(host, "systemctl stop 'airflow-scheduler*'")
    crowd = 140 - int(stack.airflow_sql("main", "SELECT sum(numbackends) FROM pg_stat_database"))
    idle = f"for _ in $(seq {crowd}); do sleep 300 | psql & done; wait"
    stack.run("main", ["systemd-run", "--collect", "--unit=crowd", "--uid=postgres", "sh", "-c", idle])
    fires("LineageSchedulerSilent", "LineageDatabaseNearlyFull main")
    stack.run("main", "systemctl stop crowd")


def test_a_certificate_that_cannot_be_read(stack, fires):
    stack.write("large", "/etc/lineage-stack/tls/host.pem", "damaged")
    pulse(stack, "large")
    fires("LineageCheckUnknown large")


def test_a_monitor_that_has_stopped_and_then_one_that_has_no_results(stack, fires):
    for host in HOSTS:
        stack.run(host, "systemctl stop 'lineage-monitor*'")
    board = json.loads(stack.run("large", f"cat {BOARD}"))
    for result in board["results"]:
        result["checked_at"] = "2020-01-01T00:00:00Z"
    stack.write("large", BOARD, json.dumps(board))
    fires("LineageCheckOverdue large")
    for host in HOSTS:
        stack.run(host, f"rm -f {BOARD}")
    fires("LineageMonitorMissing")
