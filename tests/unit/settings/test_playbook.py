"""validate.yml under the real ansible-playbook, for what plain dicts cannot show: parsers, templates and Vault."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

ROOT = Path(__file__).parents[3]
SECRET = "s3cr3t-0123456789abcdef"
# The settings of one role, as its tasks get them.
SHOW = """
- ansible.builtin.import_playbook: lineage.stack.validate
- hosts: lineage_stack
  gather_facts: false
  tasks:
    - lineage.stack.settings: {role: openlineage, view: with_access, inputs: {gateway: {}}}
      register: found
    - ansible.builtin.debug:
        msg: "FOUND {{ found.value.units[0].command | join(' ') }} {{ found.value.files[0].content | hash('sha1') }}"
"""


def encrypted(text):
    return VaultLib().encrypt(text, VaultSecret(b"vault password")).decode()


def inline(text):
    return "!vault |\n" + "".join(f"        {line}\n" for line in encrypted(text).splitlines())


@pytest.fixture
def play(tmp_path):
    (tmp_path / "password").write_text("vault password\n")

    def play(inventory, *arguments, playbook="playbooks/validate.yml"):
        command = [Path(sys.executable).with_name("ansible-playbook"), "-i", inventory, playbook, *arguments]
        # With false for ssh, a task that tried to reach a host would fail the test.
        environment = {"LC_ALL": "C.UTF-8", "ANSIBLE_SSH_EXECUTABLE": "false", "ANSIBLE_NOCOLOR": "1"}
        done = subprocess.run(
            [*command, "--vault-password-file", tmp_path / "password"],
            cwd=ROOT,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert "Traceback" not in done.stdout
        assert SECRET not in done.stdout
        return done.returncode, done.stdout

    return play


def test_ini_with_crlf_extra_variables_and_vault_reach_a_role_typed(play, tmp_path, folder):
    (tmp_path / "ca.pem").write_text(encrypted((folder / "tls/ca.pem").read_text()))
    (tmp_path / "hosts.ini").write_bytes(
        b"[airflow]\r\nalias ansible_host=2001:db8::7\r\n\r\n[all:vars]\r\nopenlineage_spool_max_mb=1\r\n"
        b"airflow_url={{ unset | default(omit) }}\r\n"
        b"openlineage_connections={'c': {'url': 'https://example.com/x/', 'token': '{{ t }}', 'ca_cert': 'ca.pem'}}\r\n"
    )
    (tmp_path / "group_vars").mkdir()
    (tmp_path / "group_vars/all.yml").write_text("t: " + inline(f"{SECRET}\n"), newline="\r\n")
    (tmp_path / "show.yml").write_text(SHOW)
    extra = "openlineage_relay_port=6000 stack_check_resources=no"
    status, output = play(tmp_path / "hosts.ini", "-vvv", "-e", extra, "-l", "alias", playbook=tmp_path / "show.yml")
    assert status == 0, output
    found = " ".join(output[output.index("FOUND") :].split())
    assert "--listen 127.0.0.1:6000 --url https://example.com/x " in found
    assert "--max-bytes 1048576 " in found
    assert f"/c/ca.pem {hashlib.sha1(SECRET.encode()).hexdigest()}" in found


def test_all_faults_come_at_once_without_secrets_also_from_outside_the_limit(play, tmp_path):
    (tmp_path / "hosts.yml").write_text(f"""
airflow: {{hosts: {{a.example.com: }}}}
airflow_workers: {{hosts: {{b.example.com: }}}}
marquez:
  hosts:
    m.example.com:
      ansible_host: "{{{{ no_address }}}}"
      marquez_port: {inline("many")}
all:
  vars:
    airflow_verison: 3.3.2
    airflow_version: 3.10
    airflow_port: "{{{{ no_port }}}}"
    redis_password: "{SECRET}{{{{"
    airflow_fernet_key: "{{{{ vault_key }}}}"
    airflow_admin: password={SECRET}
""")
    (tmp_path / "group_vars").mkdir()
    (tmp_path / "group_vars/all.yml").write_text(encrypted(f"vault_key: {SECRET}\n"))
    status, output = play(tmp_path / "hosts.yml", "-vvv", "--limit", "a.example.com")
    assert status == 2
    for words in (
        "The inventory has 9 faults",
        "Did you mean airflow_worker?",
        "Did you mean airflow_version?",
        "airflow_version is the number 3.1",
        "airflow_port cannot be read: 'no_port' is undefined",
        "ansible_host cannot be read: 'no_address' is undefined",
        'marquez_port is "many"',
        "redis_password cannot be read",
        "airflow_fernet_key is no Fernet key",
        "airflow_admin is text",
    ):
        assert words in output


def test_an_inventory_that_is_not_there_fails(play, tmp_path):
    status, output = play(tmp_path / "mistyped")
    assert status == 2
    assert "nothing was deployed" in output


def test_the_single_host_example_fails_only_for_a_limit_that_leaves_it_out(play):
    status, output = play("inventories/single_host", "-i", "other.example.com,", "--limit", "other.example.com")
    assert status == 2
    assert "The inventory has 1 fault:\n- --limit leaves no host of the stack" in output


@pytest.mark.parametrize(("example", "host"), [("production", "worker2"), ("staging", "staging")])
def test_an_example_is_sound_once_its_vault_is_filled_in(play, tmp_path, folder, example, host):
    copy = shutil.copytree(ROOT / "inventories" / example, tmp_path / "inventories" / example)
    shutil.copy(folder / "tls/ca.pem", copy.parent / "production-ca.pem")
    for vault in copy.glob("group_vars/all/vault.yml"):
        names = yaml.safe_load(vault.read_text())
        vault.write_text(encrypted(yaml.safe_dump({name: f"{SECRET}-{name}" for name in names})))
    status, output = play(copy)
    assert status == 0, output
    assert f"ok: [{host}.example.com]" in output
    assert "WARNING" not in output
