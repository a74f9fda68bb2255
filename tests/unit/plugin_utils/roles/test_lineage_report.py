"""Which host reads which Marquez for the report."""

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import agent
from ansible_collections.lineage.stack.plugins.module_utils.verify import report
from ansible_collections.lineage.stack.plugins.plugin_utils.roles import tls
from ansible_collections.lineage.stack.plugins.plugin_utils.roles.lineage_monitor import report as served

FOREIGN = {
    "openlineage_connections": {
        "theirs": {"url": "https://lineage.example.com", "type": "marquez", "token": "secret"},
    }
}


@pytest.mark.parametrize(
    ("groups", "monitor", "reader", "url"),
    [
        ("single", None, "one", "http://127.0.0.1:5000"),
        ("apart", None, "one", "https://lineage:5443"),
        ("cluster", None, "one", "https://lineage:5443"),
        ("cluster", False, "lineage", "http://127.0.0.1:5000"),
    ],
)
def test_it_is_made_where_the_monitor_has_the_graph_or_else_on_marquezs_host(accept, groups, monitor, reader, url):
    found = accept(FOREIGN | {"lineage_monitor_enabled": monitor}, groups).view("lineage_report")
    assert (found["host"], found["marquez"]["url"], found["marquez"]["token"]) == (reader, url, None)


@pytest.mark.parametrize(("groups", "more"), [("bare", {}), ("apart", {"lineage_report_connection": "theirs"})])
def test_a_foreign_marquez_is_read_with_its_token(accept, groups, more):
    found = accept(FOREIGN | more, groups).view("lineage_report")
    assert (found["host"], found["marquez"]["url"]) == ("one", "https://lineage.example.com")
    assert found["marquez"]["token"] == "secret"


@pytest.mark.parametrize(
    ("variables", "groups", "fault"),
    [({}, "bare", "no Marquez to read"), ({"lineage_report_connection": "x"}, "single", "Write one of: marquez.")],
)
def test_without_a_marquez_only_the_report_is_refused(accept, variables, groups, fault):
    validated = accept(variables, groups)
    validated.view("lineage_report")
    assert fault in validated.faults[0]


@pytest.mark.parametrize("days", [0, 32])
def test_days_are_bounded(validate, days):
    assert validate({"lineage_report_days": days}).faults == [f"lineage_report_days is {days}. Write 1 to 31. (on one)"]


def test_a_host_whose_results_were_not_read_is_named_in_the_page(monkeypatch):
    monkeypatch.setattr(agent, "is_ready", lambda: True)
    monkeypatch.setattr(agent, "ask", lambda _, request: request)
    results = [{"item": "a", "unreachable": True}, {"item": "b", "msg": "Run site.yml first."}]
    assert [one["warnings"] for one in report.report(None, 1, results, check_mode=False)["monitors"]] == [
        ["The monitor's results from a are missing. It cannot be reached."],
        ["The monitor's results from b are missing. Run site.yml first."],
    ]


@pytest.mark.parametrize(
    ("groups", "variables", "url"),
    [
        ("single", {}, "http://127.0.0.1:8444"),
        ("single", {"gateway_enabled": True, "gateway_hostname": "data.example.com"}, "https://data.example.com:8444"),
        ("apart", {}, "http://127.0.0.1:8444"),
        ("bare", FOREIGN, "http://127.0.0.1:8444"),
        ("cluster", {"gateway_report_port": 443}, "https://one:443"),
        ("single", {"gateway_report_enabled": False}, None),
        ("single", {"lineage_monitor_enabled": False}, None),
        ("bare", {}, None),
    ],
)
def test_the_graphs_host_serves_it_and_only_with_tls_beyond_loopback(accept, groups, variables, url):
    serving = list(filter(served.is_served, accept(variables, groups).stack.members()))
    assert [(host.name, served.url(host)) for host in serving] == ([("one", url)] if url else [])
    for host in serving:
        assert bool(served.server(host)["certificate"]) == url.startswith("https") <= tls.applies(host)
        assert served.server(host)["watch"] == ["/etc/lineage-report/nginx.conf"], "a reload keeps the old address"
