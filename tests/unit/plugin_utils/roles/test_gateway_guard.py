"""Where company login and limited tokens apply."""

import json

import pytest

OIDC = {"issuer": "https://id.example.com", "client_id": "c", "client_secret": "s"}
GROUPS = {"readers": ["all"]}
TOKEN = "0123456789abcdef"


def logins(validated, marquez):
    guards = validated.view("gateway", "access", marquez, values=validated.read("marquez")["secrets"])["guards"]
    return [json.loads(guard["content"])["login"] for guard in guards + validated.view("lineage_monitor")["guards"]]


@pytest.mark.parametrize(("groups", "marquez"), [("single", "one"), ("apart", "lineage"), ("cluster", "lineage")])
def test_groups_open_marquez_and_the_report_over_tls_with_airflows_issuer(accept, groups, marquez):
    hosts = {name: {"airflow_oidc": OIDC} for name in ("one", "web")}
    hosts.setdefault(marquez, {})["gateway_groups"] = GROUPS
    validated = accept({}, groups, hosts)
    found = logins(validated, marquez)
    assert [login["url"] for login in found] == [f"https://{marquez}:5443", "https://one:8444"]
    assert found[0]["key"] == "generated-gateway_session_key"
    assert "tls" in validated.plan["one"]


def test_airflows_login_alone_lets_nobody_into_marquez(accept):
    assert logins(accept({"airflow_oidc": OIDC}, "apart"), "lineage") == []


@pytest.mark.parametrize(
    ("variables", "fault"),
    [
        ({"gateway_groups": GROUPS}, "but airflow_oidc is not"),
        ({"gateway_groups": GROUPS, "airflow_oidc": OIDC | {"issuer": "http://id"}}, "starts with https://"),
        ({"gateway_groups": {"editor": ["a"]}, "airflow_oidc": OIDC}, "editors"),
        ({"gateway_producers": {"a": {"token": TOKEN}}}, "gateway_producers.a.namespaces"),
        ({"gateway_producers": {"a": {"token": TOKEN, "namespaces": []}}}, "gateway_producers.a.namespaces"),
        ({"gateway_producers": {"a": {"token": TOKEN, "namespaces": ["a b"]}}}, "as Marquez shows it"),
        ({"gateway_producers": {"a": {"token": "short", "namespaces": ["a"]}}}, "no usable token"),
        ({"gateway_producers": {"prod": {"token": TOKEN, "namespaces": ["a"]}}}, "this inventory's own producers"),
    ],
)
def test_refusals(validate, variables, fault):
    found = "\n".join(validate(variables, "apart").faults)
    assert fault in found
    assert TOKEN not in found
