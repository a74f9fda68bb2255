"""Retiring a relay, on real files. systemd is stood in for; the scenario faults has the real one."""

import time
from types import SimpleNamespace

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import paths, services, systemd
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import retired_relays

UNIT = """# Managed by lineage.stack.
Wants=lineage-intake-5110.socket
Before=lineage-intake-5110.socket
ExecStart=/usr/local/bin/lineage-agent relay --listen 127.0.0.1:5010 --listen 127.0.0.1:5110 --url http://m:5000
"""


@pytest.fixture
def host(tmp_path, monkeypatch):
    def reconcile(units, exclusive, *_):
        for name in exclusive:
            (tmp_path / name).unlink()

    for name in ("SPOOLS", "RELAYS", "SPOOL_AGEING"):
        monkeypatch.setattr(paths, name, tmp_path / name)
    for name in ("_OUR_AIRFLOW", "_EXISTING_AIRFLOW"):
        monkeypatch.setattr(retired_relays, name, tmp_path / name)
    monkeypatch.setattr(paths, "AIRFLOW_TARGET", tmp_path / "airflow.target")
    monkeypatch.setattr(retired_relays, "_STALL_SECONDS", 0)
    monkeypatch.setattr(retired_relays, "run", lambda *_: SimpleNamespace(stdout=""))
    monkeypatch.setattr(paths, "UNITS", tmp_path)
    monkeypatch.setattr(systemd, "run", lambda *_: None)
    monkeypatch.setattr(services, "reconcile", reconcile)
    monkeypatch.setattr(systemd, "is_active", lambda _: True)
    for name in ("old", "new"):
        (tmp_path / f"lineage-relay-{name}.service").write_text(UNIT)
        put(tmp_path, f"{name}/delivered/2.gz")
    return tmp_path


def put(host, name):
    path = host / "SPOOLS" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def retire(drop_backlog=False, check_mode=False):
    return retired_relays.reconcile(["new"], "absent", 14, drop_backlog, check_mode)


def test_a_draining_relay_has_no_port_and_keeps_its_backend():
    unit = retired_relays.without_ports(UNIT)
    assert unit.splitlines()[1:] == ["ExecStart=/usr/local/bin/lineage-agent relay --allow-http --url http://m:5000"]
    assert retired_relays.without_ports(unit) == unit


def test_it_goes_after_its_backlog_and_its_spool_joins_an_earlier_one(host, monkeypatch):
    put(host, ".retired/old/delivered/1.gz")
    waiting = [put(host, f"old/queue/{number}.json") for number in range(3)]
    assert retire(check_mode=True)["changed"]
    monkeypatch.setattr(retired_relays, "_STALL_SECONDS", 30)
    monkeypatch.setattr(time, "sleep", lambda _: waiting.pop(0).unlink())
    assert retire() == {"changed": True, "removed": ["old"], "problems": [], "notices": []}
    assert sorted(path.name for path in host.glob("SPOOLS/.retired/old/*/*")) == ["1.gz", "2.gz"]
    assert [path.name for path in host.glob("*.service")] == ["lineage-relay-new.service"]
    assert (host / "SPOOL_AGEING").read_text().endswith("/.retired - - - 14d\n")
    assert not retire()["changed"]


def test_a_backlog_that_cannot_drain_needs_the_word(host):
    event = put(host, "old/queue/1.json")
    (problem,) = retire()["problems"]
    assert problem.endswith("To allow it, add -e stack_allow=drop_backlog.")
    assert event.exists()
    assert (host / "lineage-relay-old.service").exists()
    assert retire(drop_backlog=True)["removed"] == ["old"]
    assert (host / "SPOOLS/.retired/old/queue/1.json").exists()


def test_it_stays_while_airflow_writes_to_its_spool(host):
    (host / "airflow.target").touch()
    (host / "_OUR_AIRFLOW").write_text(f"spools: [{host}/SPOOLS/old]")
    assert "still names its spool" in retire(drop_backlog=True)["notices"][0]
    (host / "_OUR_AIRFLOW").write_text(f"spools: [{host}/SPOOLS/old-2]")
    assert retire()["removed"] == ["old"]
