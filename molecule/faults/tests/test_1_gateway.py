"""What Airflow's host can get from Marquez's host, and the reverse."""

import base64
import json
import ssl
import urllib.error
import urllib.request
import uuid

import pytest

from stack import Airflow

_OPEN_PORTS = """
import socket, sys
def is_open(port):
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((sys.argv[1], port)) == 0
print(*filter(is_open, map(int, sys.argv[2:])))
"""
STAGING = 'Bearer Staging-"token"-$x;\\d+.*'
ADA = "Basic " + base64.b64encode("ada:pass: wörd $1".encode()).decode()


@pytest.fixture(scope="module")
def ask(stack):
    context = ssl.create_default_context(cadata=stack.run("graph", "cat /etc/lineage-stack/tls/ca.pem"))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))

    def ask(method, path, authorization=None):
        event = {
            "eventType": "COMPLETE",
            "eventTime": "2026-01-01T00:00:00Z",
            "producer": "https://example.com/test",
            "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
            "run": {"runId": str(uuid.uuid4())},
            "job": {"namespace": "staging", "name": "posted"},
        }
        headers = {"Content-Type": "application/json"} | ({"Authorization": authorization} if authorization else {})
        body = None if method == "GET" else json.dumps(event).encode()
        request = urllib.request.Request(f"https://{stack.address('graph')}:5443{path}", body, headers, method=method)
        try:
            return opener.open(request, timeout=30).status
        except urllib.error.HTTPError as error:
            return error.status

    return ask


def open_ports(stack, source, address, ports):
    return stack.run(source, ["python3", "-c", _OPEN_PORTS, address, *ports]).split()


def listening(stack, host):
    return sorted({line.split()[3].rpartition(":")[2] for line in stack.run(host, "ss -Hltn").splitlines()})


def test_other_hosts_reach_only_ssh_and_the_gateway(stack):
    assert "5000" in listening(stack, "graph")
    assert open_ports(stack, "flow", stack.address("graph"), listening(stack, "graph")) == ["22", "5443"]
    assert open_ports(stack, "graph", stack.address("flow"), listening(stack, "flow")) == ["22"]


def test_a_route_to_the_containers_opens_nothing(stack):
    container = stack.run("graph", "docker inspect -f '{{.NetworkSettings.Networks.marquez.IPAddress}}' marquez")
    assert open_ports(stack, "graph", container, ["5000"]) == ["5000"]
    stack.run("flow", f"ip route replace {container} via {stack.address('graph')}")
    assert open_ports(stack, "flow", container, ["5000", "5001"]) == []


@pytest.mark.parametrize(
    ("method", "path", "authorization", "status"),
    [
        ("GET", "/api/v1/namespaces", None, 401),
        ("GET", "/", None, 401),
        ("GET", "/metrics", None, 401),
        ("POST", "/api/v1/lineage", None, 401),
        ("POST", "/api/v1/lineage", STAGING, 201),
        ("POST", "/api/v1/lineage", STAGING.replace("Staging", "staging"), 401),
        ("POST", "/api/v1/lineage", STAGING + "x", 401),
        ("GET", "/api/v1/namespaces", STAGING, 401),
        ("PUT", "/api/v1/namespaces/x", STAGING, 403),
        ("DELETE", "/api/v1/namespaces/faults", STAGING, 403),
        ("GET", "/api/v1/namespaces", ADA, 200),
        ("POST", "/api/v1/lineage", ADA, 401),
        ("POST", "/API/V1/lineage", ADA, 403),
        ("POST", "//api/v1/lineage/", ADA, 403),
        ("DELETE", "/api/v1/namespaces/faults", ADA, 403),
    ],
)
def test_tokens_only_post_and_readers_only_read(ask, method, path, authorization, status):
    assert ask(method, path, authorization) == status


def test_requests_are_logged_with_who_made_them(stack, ask):
    ask("POST", "/api/v1/lineage", STAGING)
    ask("GET", "/api/v1/namespaces", ADA)
    lines = [json.loads(line) for line in stack.run("graph", "journalctl -t lineage_gateway -o cat").splitlines()]
    seen = {(line["method"], line["producer"], line["reader"]) for line in lines if line["status"] < 300}
    assert {("POST", "staging", ""), ("POST", "default", ""), ("GET", "", "ada")} <= seen


def test_a_dag_cannot_read_the_token(stack):
    token = stack.secret("graph", "gateway_token_1")
    assert stack.run("flow", "cat /etc/lineage-stack/relays/marquez/token") == token
    airflow = Airflow(stack, "flow")
    assert airflow.finish(airflow.trigger("curious")) == "success"
    readable = stack.run("flow", "cat /srv/lineage/readable")
    assert "--token-file" in readable
    assert token not in readable


def test_the_graph_is_on_airflows_host_and_answers_the_controller(stack):
    assert "OK store" in stack.run("graph", "lineage-agent monitor pulse", check=False)
    assert "OK graph:marquez" in stack.run("flow", "lineage-agent monitor pulse", check=False)
    assert "lineage_canary.copy" in stack.airflow_sql("flow", "SELECT name FROM lineage_graph.jobs").split()
    assert "job lineage_canary.copy" in stack.play("ask", variables={"lineage_impact": "orders.amount"}).output
