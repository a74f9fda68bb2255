"""The module ensure and its action under the real ansible-playbook, with no ansible.cfg."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils import action

ROOT = Path(__file__).parents[3]


@pytest.fixture
def play(tmp_path):
    def play(tasks, *arguments):
        head = "- hosts: localhost\n  gather_facts: false\n  tasks:\n"
        (tmp_path / "play.yml").write_text(head + textwrap.indent(textwrap.dedent(tasks), "    "))
        done = subprocess.run(
            [Path(sys.executable).with_name("ansible-playbook"), "play.yml", *arguments],
            cwd=tmp_path,
            env=os.environ | {"LC_ALL": "C.UTF-8", "ANSIBLE_COLLECTIONS_PATH": str(ROOT / ".collections")},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        return done.stdout + done.stderr

    return play


def test_a_wrong_key_is_refused_before_anything_is_written(play, tmp_path):
    output = play("""
        - lineage.stack.ensure:
            files: [{path: "{{ playbook_dir }}/key", content: "{{ 'top' ~ 'secret' }}", mdoe: "0600"}]
          ignore_errors: true
        - lineage.stack.ensure:
            units: [{name: nothing.service, wacth: [/etc]}]
    """)
    assert "files.mdoe" in output and "units.wacth" in output
    assert "topsecret" not in output
    assert not (tmp_path / "key").exists()


def test_code_is_sent_once_and_switched_in_with_the_files(play, tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "source/dag.py").write_text("pass\n")
    task = """
        - lineage.stack.ensure:
            code:
              root: "{{ playbook_dir }}/releases"
              live: "{{ playbook_dir }}/live"
              folders: {dags: "{{ playbook_dir }}/source"}
              switch: ["{{ playbook_dir }}/live"]
            files: [{path: "{{ playbook_dir }}/{name}", each: [{name: a, content: one}, {name: b, if: false}]}]
    """
    assert "changed=1" in play(task, "--check")
    assert not (tmp_path / "releases").exists()
    assert "ok=2    changed=1" in play(task * 2)
    assert (tmp_path / "live/dags/dag.py").read_text() == "pass\n"
    assert ((tmp_path / "a").read_text(), (tmp_path / "b").exists()) == ("one", False)


def test_an_error_in_a_role_is_printed_once_and_a_users_task_keeps_its_message(play):
    output = play("""
        - lineage.stack.secrets: {wanted: [{name: absent_one}], generate: false}
          register: own
          ignore_errors: true
        - ansible.builtin.debug: {msg: "KEPT {{ 'absent_one is missing' in own.msg }}"}
        - ansible.builtin.import_role: {name: lineage.stack._common, tasks_from: stop}
          vars: {_common_turns: [[none.service], []], _common_drain: {drain_timeout: soon, kill_tasks: false}}
    """)
    assert "KEPT True" in output
    assert output.count("argument 'drain_timeout'") == 1
    assert '"msg": "See the error above."' in output


def test_a_long_task_shows_that_it_is_alive(monkeypatch):
    lines, shown = [], action.threading.Event()
    monkeypatch.setattr(action, "PROGRESS_SECONDS", 1)
    monkeypatch.setattr(action.Display(), "display", lambda line: (lines.append(line), shown.set()))
    with action._progress("one"):
        assert shown.wait(60)
    assert lines[0] == "working: [one] 1 s"


def test_a_refusal_is_printed_once_and_can_be_rescued(play):
    output = play("""
        - block:
            - lineage.stack.fail: {msg: "{{ 'The ' ~ 'cause' }}"}
          rescue:
            - lineage.stack.show: {lines: [first, second]}
    """)
    assert output.count("The cause") == 1
    assert "\nfirst\nsecond\n" in output
    found = [path for path in ROOT.glob("[rp]*/**/*.yml") if "ansible.builtin.fail:" in path.read_text()]
    assert found == []


def test_a_project_goes_with_programs_and_without_its_secrets(play, tmp_path):
    for name in ("dags/a.py", "include/x.sql", ".env"):
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "source" / name).touch()
    output = play("""
        - lineage.stack.ensure:
            code:
              root: "{{ playbook_dir }}/releases"
              live: "{{ playbook_dir }}/live"
              folders: {dags: null}
              project: "{{ playbook_dir }}/source"
              host_project: "{{ none }}"
              programs: {bin/run: "#!/bin/sh"}
              switch: ["{{ playbook_dir }}/live"]
    """)
    found = {path.name: os.access(path, os.X_OK) for path in tmp_path.glob("live/[!.]*/*")}
    assert found == {"a.py": False, "x.sql": False, "run": True}, output
    assert not (tmp_path / "live/.env").exists()
