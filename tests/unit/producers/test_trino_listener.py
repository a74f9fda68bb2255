import json
import os

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.producers import properties
from ansible_collections.lineage.stack.plugins.module_utils.producers.accounts import Account
from ansible_collections.lineage.stack.plugins.module_utils.producers.canary import UnprovenError
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import canary
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import server as trino_server

CONFIG = "etc/config.properties"
OURS = "etc/lineage-stack-listener-1.properties"


def read(trino, name):
    return properties.parse((trino.home / name).read_text())


class Server:
    """Stands in for systemd and a running Trino, which does not start with the namespace "broken"."""

    def __init__(self, trino):
        self.trino, self.starts = trino, 0

    def processes(self):
        return [trino_server.Process(f"{self.starts}:0", Account(os.geteuid(), os.getegid()), "/no/java", [])]

    def restart(self, *arguments):
        self.starts += 1
        ours = self.trino.home / OURS
        return "it stopped" if ours.exists() and "broken" in ours.read_text() else None


@pytest.fixture
def server(fake_trino, monkeypatch):
    server = Server(fake_trino)
    monkeypatch.setattr(trino_server, "processes", server.processes)
    monkeypatch.setattr(trino_server, "restart", server.restart)
    monkeypatch.setattr(trino_server, "require_unit", lambda *arguments: None)
    monkeypatch.setattr(trino_server, "has_started", lambda client: True)
    return server


def test_the_keys_are_the_plugins(fake_trino):
    assert "t0ken" not in json.dumps(fake_trino.play(delivery="direct", namespace="prod", include_select=True))
    assert (fake_trino.home / OURS).stat().st_mode & 0o777 == 0o640
    assert {key.removeprefix("openlineage-event-listener."): text for key, text in read(fake_trino, OURS).items()} == {
        "event-listener.name": "openlineage",
        "namespace": "prod",
        "trino.uri": "trino://one:8081",
        "trino.include-query-types": "ALTER_TABLE_EXECUTE,DATA_DEFINITION,DELETE,INSERT,MERGE,SELECT,UPDATE",
        "transport.type": "HTTP",
        "transport.url": "https://catalog.example.com",
        "transport.endpoint": "/open lineage/api/v1/lineage",
        "transport.timeout": "10s",
        "transport.api-key": "t0ken;=#",
    }


@pytest.mark.parametrize(
    ("files", "others"),
    [
        ({}, []),
        ({"etc/event-listener.properties": ""}, ["etc/event-listener.properties"]),
        ({"etc/event-listener.properties": "", CONFIG: "event-listener.config-files = /a, etc/b"}, ["/a", "etc/b"]),
    ],
)
def test_it_is_listed_beside_the_listeners_in_use(fake_trino, records, files, others):
    for name, content in files.items():
        fake_trino.write(name, content)
    before = fake_trino.tree()
    assert fake_trino.play(check=True)["changed"]
    assert fake_trino.tree() == before
    assert [fake_trino.play()["changed"] for _ in range(2)] == [True, False]
    assert read(fake_trino, CONFIG)["event-listener.config-files"].split(",") == [*others, str(fake_trino.home / OURS)]
    fake_trino.play(enabled=False)
    assert (fake_trino.tree(), list(records.iterdir())) == (before, [])


@pytest.mark.parametrize(
    ("spoil", "block", "message"),
    [
        (
            lambda t: next(t.home.glob("lib/*")).rename(t.home / "lib/trino-spi-434.jar"),
            {},
            "Trino 434.*from Trino 450",
        ),
        (lambda t: next(t.home.glob("plugin/*/*")).unlink(), {}, "no OpenLineage plugin"),
        (lambda t: t.write(CONFIG, "coordinator=false"), {}, "only a coordinator"),
        (lambda t: t.write(OURS), {}, "did not write it"),
        (lambda t: None, {"overrides": {"job.name-format": "$USER"}}, "upgrade to Trino 477"),
        (lambda t: None, {"config_dir": "/nowhere"}, "trino_lineage.config_dir"),
    ],
)
def test_the_check_refuses_an_unfit_trino(fake_trino, spoil, block, message):
    spoil(fake_trino)
    with pytest.raises(TaskError, match=message):
        fake_trino.play("checked", **block)


def test_a_restart_stays_pending_until_it_is_allowed(fake_trino, server):
    for _ in range(2):
        result = fake_trino.play()
        assert (result["restart_pending"], len(result["warnings"]), server.starts) == (True, 1, 0)
    assert fake_trino.play(restart=True, check=True)["changed"]
    assert server.starts == 0
    assert [fake_trino.play(restart=True)["changed"] for _ in range(2)] == [True, False]
    assert server.starts == 1


def test_no_query_is_run_before_that_restart(fake_trino, server):
    fake_trino.play()
    with pytest.raises(UnprovenError, match="has not been restarted"):
        canary.run(None, {"home": str(fake_trino.home), "config_dir": None}, {}, ["SELECT"], None)


def test_a_damaged_record_is_named(fake_trino, records):
    fake_trino.play()
    (records / "trino_lineage.json").write_text("{")
    with pytest.raises(TaskError, match=r"trino_lineage\.json is damaged"):
        fake_trino.play(enabled=False)


def test_the_owners_restart_or_a_change_back_settles_it(fake_trino, server, records):
    fake_trino.play()
    server.restart()
    assert not fake_trino.play(restart=True)["changed"]
    assert fake_trino.play(namespace="other")["restart_pending"]
    assert not fake_trino.play()["restart_pending"]
    assert fake_trino.play(enabled=False)["restart_pending"]
    assert fake_trino.play(enabled=False, restart=True)["restarted"]
    assert (server.starts, list(records.iterdir())) == (2, [])


@pytest.mark.parametrize("had_listener", [False, True])
@pytest.mark.parametrize("written_earlier", [False, True])
def test_the_files_that_trino_ran_with_come_back(fake_trino, server, had_listener, written_earlier):
    if had_listener:
        fake_trino.play(restart=True)
    before = fake_trino.tree()
    if written_earlier:
        fake_trino.play(namespace="broken")
    with pytest.raises(TaskError, match=r"(?s)did not come back: it stopped.*old files are back\. Trino runs again"):
        fake_trino.play(namespace="broken", restart=True)
    assert fake_trino.tree() == before
    assert not fake_trino.play(enabled=had_listener, restart=True)["changed"]
