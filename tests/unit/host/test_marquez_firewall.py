"""Which accounts the rules let through. The scenario "default" loads them into a kernel."""

import pwd
import re
from subprocess import CompletedProcess
from types import SimpleNamespace

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import marquez_firewall

ACCOUNTS = {"root": 0, "airflow": 990, "lineage-relay": 991, "deploy": 500, "etl": 1001, "theirs": 1002}


@pytest.fixture
def reconcile(tmp_path, monkeypatch):
    """Gives the result, and the accounts of ``uids`` that the written rules let through."""

    def run(command, *_, **__):
        user = {"their-scheduler": "theirs", "as-root": ""}.get(command[-1])
        return CompletedProcess(command, 0, "" if user is None else f"LoadState=loaded\nUser={user}\n", "")

    monkeypatch.setattr(marquez_firewall, "RULES", tmp_path / "firewall.rules")
    monkeypatch.setattr(marquez_firewall, "run", run)
    monkeypatch.setattr(marquez_firewall.systemd, "run", run)
    monkeypatch.setattr(pwd, "getpwnam", lambda name: SimpleNamespace(pw_uid=ACCOUNTS[name]))
    monkeypatch.delenv("SUDO_USER", raising=False)

    def reconcile(allowed=(), login=None, denied=(), denied_units=(), check_mode=False):
        return marquez_firewall.reconcile([5000], list(allowed), login, list(denied), list(denied_units), check_mode)

    return reconcile


def passes(uid):
    for rule in re.findall(r"-A MARQUEZ-USERS (.*)", marquez_firewall.RULES.read_text()):
        owner = re.search(r"--uid-owner (\d+)-?(\d*)", rule)
        if not owner or int(owner[1]) <= uid <= int(owner[2] or owner[1]):
            return rule.endswith("RETURN")
    return True


def test_services_and_people_pass_and_other_system_accounts_do_not(reconcile):
    reconcile(["lineage-relay"], login="deploy")
    assert all(map(passes, (0, 991, 500, 1000, 60000, 1_500_000_000)))
    assert not any(map(passes, (1, 990, 999, 61184, 65519, 65534)))


def test_whoever_runs_dags_is_denied_whatever_else_allows_them(reconcile):
    reconcile(["etl"], login="airflow", denied=["airflow", "etl"], denied_units=["their-scheduler", "missing"])
    assert [passes(uid) for uid in (990, 1001, 1002, 1003)] == [False, False, False, True]


def test_the_rules_stay_the_same_for_another_admin_and_when_airflows_account_appears(reconcile):
    reconcile(denied=["not-yet"])
    before = marquez_firewall.RULES.read_text()
    reconcile(login="theirs", denied=["airflow"])
    assert marquez_firewall.RULES.read_text() == before


def test_an_airflow_that_runs_as_root_and_a_missing_account_are_warnings(reconcile):
    missing, root = reconcile(["prometheus"], denied_units=["as-root"])["warnings"]
    assert "prometheus does not exist" in missing
    assert "runs as root" in root
    assert passes(0)


def test_check_mode_shows_the_rules_and_writes_none(reconcile):
    assert "--ctorigdstport 5000" in reconcile(check_mode=True)["diff"][0]["after"]
    assert not marquez_firewall.RULES.exists()


@pytest.mark.parametrize(("status", "in_force"), [(0, True), (1, False)])
def test_one_call_asks_whether_each_rule_is_live(monkeypatch, status, in_force):
    wanted, asked = marquez_firewall.rules([5000], {991}, {1001}), []

    def run(command, stdin):
        asked.append(stdin.splitlines())
        return CompletedProcess(command, status)

    monkeypatch.setattr(marquez_firewall, "run", run)
    live = ["-A OUTPUT -m conntrack --ctstate NEW -j MARQUEZ", *wanted]
    assert marquez_firewall._in_force(wanted, live) is in_force
    # A line that declares a chain would empty it.
    assert asked == [["*filter", *(rule.replace("-A ", "-C ") for rule in wanted), "COMMIT"]]
    assert not marquez_firewall._in_force(wanted, live[:-1])
    assert not marquez_firewall._in_force(wanted, ["-A OUTPUT -j ACCEPT", *live])
