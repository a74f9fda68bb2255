"""The oldest and the newest ansible-core validate an inventory and run a module alike."""

import pytest
import pythons

from installs import OLDEST, install, snapshot

# pip gives an older Python an older ansible-core, so the newest takes a new Python.
PYTHONS = {OLDEST: ("3.11", "3.12", "3.13"), "newest": ("3.13", "3.14")}
INVENTORY = """
airflow: {hosts: {one: }}
marquez: {hosts: {one: }}
all:
  vars:
    ansible_host: one.invalid
    lineage_alerts: {email: {host: smtp.example.com, sender: a@example.com, to: [b@example.com], security: SECURITY}}
"""
PLAY = """
- hosts: localhost
  gather_facts: false
  tasks:
    - lineage.stack.ensure:
        files:
          - {path: "{{ playbook_dir }}/public.conf", content: "a line for all to read\\n"}
          - path: "{{ playbook_dir }}/private.conf"
            content: "a line that is secret\\n"
            mode: "0600"
            secret: true
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return snapshot(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module", params=PYTHONS)
def made(request, source, tmp_path_factory):
    versions = PYTHONS[request.param]
    if not (python := pythons.find(*versions)):
        pytest.skip(f"ansible-core {request.param} needs Python {' or '.join(versions)}, on PATH or in pyenv")
    return install("archive", source, tmp_path_factory.mktemp("core"), request.param, python)


def play(made, *arguments, check=True):
    output = made.run("ansible-playbook", *arguments, check=check)
    assert "$REDACTED$" not in output and "[DEPRECATION WARNING]" not in output, output
    return output


@pytest.mark.parametrize(("security", "words", "times"), [("tls", "ok: [one]", 2), ("tsl", "email.security is", 1)])
def test_an_inventory_is_validated(made, security, words, times):
    (made.folder / "hosts.yml").write_text(INVENTORY.replace("SECURITY", security))
    assert play(made, "-i", "hosts.yml", "lineage.stack.validate", check=security == "tls").count(words) == times


def test_a_diff_hides_the_secret_and_nothing_else(made):
    (made.folder / "play.yml").write_text(PLAY)
    output = play(made, "--diff", "-v", "play.yml")
    assert "+a line for all to read" in output
    assert str(made.folder / "public.conf") in output
    assert "that is secret" not in output
    assert (made.folder / "private.conf").read_text() == "a line that is secret\n"


def test_the_steps_and_the_settings_reach_a_role(made):
    """Both lean on parts of Ansible that are private to it. With lineage_verify_enabled off, no host is reached."""
    (made.folder / "hosts.yml").write_text(INVENTORY.replace("SECURITY", "tls"))
    off = "{lineage_verify_enabled: false, lineage_monitor_enabled: false, lineage_alerts: {}}"
    output = play(made, "-i", "hosts.yml", "lineage.stack.verify", "--check", "-e", off)
    assert "\nlineage_verify_enabled is false, so nothing was proven for Airflow.\n" in output
