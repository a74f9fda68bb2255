"""The pulse's checks of the tags, and the commands that show them. tests/contract has what Marquez shows."""

import json
from types import SimpleNamespace

import pytest

from event_log import EventLog, run, table
from lineage_agent.cli import main
from lineage_agent.errors import AgentError
from lineage_agent.graph.model import Key
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.tags import declarations
from lineage_agent.monitoring.monitor import lineage, tags
from lineage_agent.monitoring.monitor.config import Config
from lineage_agent.monitoring.monitor.rounds import Monitor

EMAIL = {"name": "raw.users.email", "tags": ["pii"]}
RULE = {"name": "pii", "forbidden_in": ["public.*"]}
SHOWN_HERE = {"access": {}, "url": "http://marquez.invalid"}


def copy(target, hours_ago, column="email", code="1"):
    output = table(target, "x", x=f"w.raw.users.{column}")
    return run(f"to_{target}", hours_ago, [table("w.raw.users", "id email")], [output], code=code)


@pytest.fixture
def host(tmp_path, monkeypatch):
    found = SimpleNamespace(marquez=EventLog(), shown=[])
    file, log = tmp_path / "tags.json", tmp_path / "log"
    (tmp_path / "alerts.json").write_text(json.dumps({"state_dir": "alerts", "log_file": "log"}))
    monkeypatch.setattr(lineage, "catalog", lambda *_, **__: found.marquez)
    monkeypatch.setattr(tags, "Catalog", lambda _: found.marquez)
    monkeypatch.setattr(tags, "show", lambda _, wanted: found.shown.append(wanted) or 0)
    monkeypatch.setattr(declarations, "PATH", file)

    def config(marquez=None, kept_up=True):
        where = {"host": "a", "alerts": f"{tmp_path}/alerts.json", "state_dir": str(tmp_path)}
        graph = {"marquez": {"watched": True}, "graph": {"kept_up": True}} if kept_up else {}
        return Config(**where, **graph, patience_seconds=0, tags={"file": str(file), "marquez": marquez})

    monkeypatch.setattr(lineage, "load", lambda _: config())
    found.pulse = lambda **how: {one.name: one for one in Monitor(config(**how)).pulse() if "tag" in one.name}
    found.declare = lambda *datasets, tags=(RULE,): file.write_text(json.dumps({"datasets": datasets, "tags": tags}))
    found.alerts = lambda: [
        (alert["severity"], alert["message"])
        for alert in map(json.loads, log.read_text().splitlines() if log.exists() else [])
        if alert["source"] == "tag:pii@a"
    ]
    found.marquez.store(copy("w.public.a", 9, "id", code="0"))
    return found


def test_each_run_that_breaks_a_rule_alerts_once_with_its_path_and_the_repair_ends_it(host):
    host.declare(EMAIL)
    assert {name: one.ok for name, one in host.pulse().items()} == {"tags:names": True, "tag:pii": True}
    for target, hours_ago in (("w.public.a", 5), ("w.public.b", 4)):
        host.marquez.store(copy(target, hours_ago))
        host.pulse()
        host.pulse()
    for target in ("w.public.b", "w.public.a"):
        host.marquez.store(copy(target, 1, "id", code="2"))
        host.pulse()
    first, second, end = host.alerts()
    path = "w.raw.users.email -> to_w.public.a -> w.public.a.x"
    assert first == ("critical", f"Breach: w.public.a.x carries pii, which is forbidden in public.*: {path}.")
    assert second[1].startswith("Breach: w.public.b.x")
    assert end == ("info", "Resolved: No pii is in public.*.")


def test_what_may_carry_it_and_an_unclear_name_are_warnings(host):
    host.declare(EMAIL, {"name": "raw.user", "owners": ["crm"]})
    host.marquez.store(run("script", 1, "w.raw.users", "w.public.c"))
    found = host.pulse()
    assert [(one.ok, one.severity) for one in found.values()] == [(False, "warning")] * 2
    assert "'raw.user' in lineage_datasets fits no dataset" in found["tags:names"].message
    assert "w.public.c may carry pii" in found["tag:pii"].message


def test_an_outage_or_a_graph_that_is_being_built_ends_no_alert_and_takes_no_tag_away(host, monkeypatch):
    host.declare(EMAIL)
    host.marquez.store(copy("w.public.a", 5))
    host.pulse()
    host.marquez.broken = {"namespaces": 503}
    assert host.pulse(marquez=SHOWN_HERE)["tag:pii"].values == {"waits_for": "marquez"}
    host.marquez.broken = {}
    host.marquez.store(*(run("old", hours) for hours in range(100, 700)))
    with lineage.graph_for(None) as graph:
        graph.db.discard()
    monkeypatch.setattr(lineage, "_GRAPH_SECONDS", 0)
    assert host.pulse(marquez=SHOWN_HERE)["tag:pii"].values == {"waits_for": "graph:marquez"}
    assert (len(host.alerts()), host.shown) == (1, [])


@pytest.mark.parametrize("kept_up", [True, False], ids=["with the graph", "apart from it"])
def test_marquezs_host_shows_them(host, kept_up):
    host.declare(EMAIL)
    host.marquez.store(copy("w.mart.m", 5))
    found = host.pulse(marquez=SHOWN_HERE, kept_up=kept_up)
    assert (found["tags:marquez"].ok, "tag:pii" in found) == (True, kept_up)
    assert host.shown[0].tags[Node(Key("db", "w.mart.m"), "x")] == {"PII"}


def test_with_nothing_declared_there_is_no_check_and_what_was_shown_goes(host, monkeypatch):
    assert host.pulse(marquez=SHOWN_HERE) == {}
    assert [(wanted.tags, wanted.descriptions) for wanted in host.shown] == [({}, {})]

    def away(*_):
        raise AgentError("The database is away.")

    monkeypatch.setattr(tags, "show", away)
    assert host.pulse(marquez=SHOWN_HERE) == {}
    host.declare(EMAIL)
    assert host.pulse(marquez=SHOWN_HERE)["tags:marquez"].message == "The database is away."


def test_the_commands_show_tags_owners_and_broken_rules(host, capsys):
    def said(*arguments):
        return main(list(arguments)), capsys.readouterr().out.splitlines()

    host.declare(EMAIL, {"name": "public.*", "owners": ["web"]})
    host.marquez.store(copy("w.public.a", 5))
    status, lines = said("tags")
    assert (status, lines[:2]) == (
        1,
        ["pii  w.public.a.x  (w.raw.users.email -> to_w.public.a)", "pii  w.raw.users.email  (declared)"],
    )
    assert lines[2].startswith("Broken: w.public.a.x carries pii")
    assert said("tags", "users") == (0, ["pii  w.raw.users.email  (declared)"])
    assert json.loads(said("tags", "--json")[1][0])["violations"][0]["forbidden_in"] == "public.*"

    answer = json.loads(said("impact", "users.email", "--json")[1][0])
    assert [(one["owners"], one["tags"][0]["tag"]) for one in answer["datasets"]] == [(["web"], "pii")]
    assert (answer["subject"]["tags"][0]["declared"], answer["columns"][0]["tags"][0]["declared"]) == (True, False)
    lines = said("origin", "public.a")[1]
    assert (lines[0], lines[2]) == ("w.public.a (db) {pii; owned by web}", "   └─ w.raw.users: email {pii}")
