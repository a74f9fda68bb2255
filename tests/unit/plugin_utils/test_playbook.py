"""validate.yml under the real ansible-playbook, for what plain dicts cannot show: parsers, templates and Vault."""

import base64
import hashlib
import json
import os
import re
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
    gateway_token: "{SECRET}{{{{"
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
        'airflow_version is "3.10"',
        "airflow_port cannot be read: 'no_port' is undefined",
        "ansible_host cannot be read: 'no_address' is undefined",
        '". Write a whole number. (on m.example.com)',
        "gateway_token cannot be read",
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


# What Airflow would get on each host, written to a file for each.
RUNTIME = """
- hosts: all
  gather_facts: false
  connection: local
  vars: %s
  tasks:
    - lineage.stack.settings:
        role: airflow
        view: runtime
        inputs:
          keys:
            secrets: "{{ dict(names | zip(names)) }}"
            earlier: {}
            ca_cert: ""
          gateway: {}
          api: {}
      vars:
        names: [airflow_fernet_key, airflow_db_password, airflow_canary_password, airflow_jwt_secret,
                airflow_api_secret, redis_password]
      register: found
    - lineage.stack.settings: {role: airflow}
      register: settings
    - ansible.builtin.debug:
        msg: "FOUND {{ inventory_hostname }} {{ both | to_json | b64encode }}"
      vars:
        both: "{{ found.value | combine({'code': settings.value.code}) }}"
"""


@pytest.fixture
def runtime(play, tmp_path):
    def runtime(inventory, *arguments, play_vars="{}"):
        (tmp_path / "runtime.yml").write_text(RUNTIME % play_vars)
        status, output = play(inventory, *arguments, playbook=tmp_path / "runtime.yml")
        assert status == 0, output
        return {
            host: json.loads(base64.b64decode(text)) for host, text in re.findall(r"FOUND (\S+) ([\w+/=]+)", output)
        }

    return runtime


def inventory_with(tmp_path, variables, hosts="airflow: {hosts: {one: }}\n"):
    (tmp_path / "hosts.yml").write_text(hosts)
    (tmp_path / "group_vars/all").mkdir(parents=True)
    (tmp_path / "group_vars/all/vars.yml").write_text(variables)
    return tmp_path / "hosts.yml"


TYPED = """
country: NO
account: 012345670123
debug: true
cloud: {regions: [eu, NO]}
base: &base {MERGED: off, COMBINED: 1.50}
airflow_env:
  <<: *base
  AWS_ACCOUNT_ID: 012345670123
  COUNTRY: NO
  AT: 12:30
  ON: null
  REFERRED: "{{ country }}"
  DEFAULTED: "{{ country | default('DE') }}"
  NESTED: "{{ cloud.regions[1] }}"
  NUMBER: "{{ hostvars['one'].account }}"
  DEBUG: "{{ debug }}"
  COMPUTED: "{{ 6 * 7 }}"
  VAULTED: "{{ vault_pin }}"
  AIRFLOW__CORE__LOAD_EXAMPLES: no
airflow_variables: "{{ variables | combine({'more': 'x'}) }}"
variables:
  version: 1.10
  start_date: 2026-03-02
  country: NO
  enabled: True
  nested: {retries: 3, ratio: 0.5, since: 2026-03-02, fast: false}
airflow_connections:
  - {id: db, type: postgres, login: 0123456, password: 00777123, port: 05432, extra: {timeout: 5}}
airflow_config:
  celery: {worker_umask: 0027}
  core: {dags_are_paused_at_creation: no}
  api: {access_control_allow_origins: [https://a.example.com, https://b.example.com]}
  mine: {country: NO}
  logging: {log_filename_template: !unsafe "{{ ti.dag_id }}/{{ try_number }}.log"}
airflow_dags: {git: https://example.com/dags.git, version: 010}
airflow_unit_overrides: {all: {UMask: 0027}}
"""


def test_unquoted_values_stay_as_typed(runtime, tmp_path):
    inventory = inventory_with(tmp_path, TYPED)
    (tmp_path / "group_vars/all/vault.yml").write_text(encrypted("vault_pin: 0042\n"))
    found = runtime(inventory)["one"]
    environment = {
        "AWS_ACCOUNT_ID": "012345670123",
        "NUMBER": "012345670123",
        **dict.fromkeys(("COUNTRY", "REFERRED", "DEFAULTED", "NESTED"), "NO"),
        "AT": "12:30",
        "ON": "null",
        "MERGED": "off",
        "DEBUG": "true",
        "COMPUTED": "42",
        "VAULTED": "0042",
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
    }
    assert {name: found["environment"].get(name) for name in environment} == environment
    assert found["content"]["variables"] == {
        "version": "1.10",
        "start_date": "2026-03-02",
        "country": "NO",
        "enabled": "true",
        "nested": '{"retries": 3, "ratio": 0.5, "since": "2026-03-02", "fast": false}',
        "more": "x",
    }
    connection = found["content"]["connections"][0]
    assert [connection[key] for key in ("login", "password", "port", "extra")] == [
        "0123456",
        "00777123",
        5432,
        {"timeout": 5},
    ]
    sections = found["sections"]
    assert sections["celery"]["worker_umask"] == "0027"
    assert sections["core"]["dags_are_paused_at_creation"] == "False"
    assert sections["api"]["access_control_allow_origins"] == "https://a.example.com,https://b.example.com"
    assert sections["mine"] == {"country": "NO"}
    assert sections["logging"]["log_filename_template"] == "{{ ti.dag_id }}/{{ try_number }}.log"
    assert '"010"' in json.dumps(found["code"])
    assert found["units"][0]["overrides"] == ["UMask=0027"]


def test_ini_and_extra_variables_stay_as_typed(runtime, tmp_path):
    (tmp_path / "hosts.ini").write_text(
        "[airflow]\none tool=2.50 mask=0x1F\n[all:vars]\n"
        "airflow_env={'VERSION': 1.10, 'TOOL': '{{ tool }}', 'MASK': '{{ mask }}', 'ON': True}\n"
    )
    found = runtime(tmp_path / "hosts.ini", "-e", "{airflow_variables: {code: 010, country: NO, version: 1.10}}")["one"]
    assert [found["environment"][name] for name in ("VERSION", "TOOL", "MASK", "ON")] == [
        "1.10",
        "2.50",
        "0x1F",
        "True",
    ]
    assert found["content"]["variables"] == {"code": "010", "country": "NO", "version": "1.10"}


def test_what_cannot_stay_as_typed_is_refused(play, tmp_path):
    inventory = inventory_with(
        tmp_path,
        """
account: 0123
airflow_url: "https://{{ account }}.example.com"
airflow_variables: {nested: {country: NO}}
airflow_connections: [{id: db, type: aws, extra: {account: 0123}}]
airflow_config: {logging: {log_filename_template: "{{ ti.dag_id }}.log"}}
airflow_port: 12:30
""",
    )
    (tmp_path / "extra.json").write_text('{"airflow_env": {"VERSION": 1.10}}')
    status, output = play(inventory, "-e", f"@{tmp_path}/extra.json")
    assert status == 2
    for words in (
        "airflow_url cannot be read: it makes text of account, which was not read as typed",
        "airflow_variables.nested.country is unquoted",
        "airflow_connections[0].extra.account is unquoted",
        "airflow_config cannot be read: 'ti' is undefined",
        "write !unsafe before the value",
        "airflow_port is 12:30. Write a whole number",
        "airflow_env.VERSION is not text",
    ):
        assert words in output


def test_play_variables_reach_every_host(runtime, tmp_path):
    hosts = "airflow_scheduler: {hosts: {one: }}\nairflow_worker: {hosts: {two: }}\n"
    found = runtime(inventory_with(tmp_path, "---\n", hosts), play_vars="{airflow_version: 2.11.2}")
    assert [
        sorted({"webserver", "api_auth", "workers"} & found[host]["sections"].keys()) for host in ("one", "two")
    ] == [
        ["webserver"],
        ["webserver"],
    ]


def test_an_inventory_refers_to_defaults_and_to_what_is_installed(runtime, tmp_path):
    variables = 'airflow_env: {PORT: "{{ marquez_port }}", VERSION: "{{ airflow_version }}"}\n'
    installed = "{_common_installation: {installed: {airflow_version: 2.11.2}}}"
    environment = runtime(inventory_with(tmp_path, variables), play_vars=installed)["one"]["environment"]
    assert (environment["PORT"], environment["VERSION"]) == ("5000", "2.11.2")


def test_a_roles_own_check_knows_the_defaults_which_still_count_as_unset(play, tmp_path):
    inventory = inventory_with(tmp_path, 'airflow_url: "https://example.com:{{ gateway_airflow_port }}"\n')
    (tmp_path / "role.yml").write_text("""
- hosts: all
  gather_facts: false
  vars: {_common_installation: {installed: {airflow_version: 2.11.2}}}
  roles: [{role: lineage.stack.airflow, tags: never}]
  tasks:
    - lineage.stack.settings: {role: airflow, view: expectations}
      register: found
    - ansible.builtin.debug: {msg: "FOUND {{ found.value.version }} {{ airflow_url }}"}
""")
    status, output = play(inventory, playbook=tmp_path / "role.yml")
    assert status == 0, output
    assert "Validating arguments against arg spec" in output
    assert "FOUND 2.11.2 https://example.com:8443" in output


def test_a_role_needs_no_group_for_its_relay(play, tmp_path):
    inventory = inventory_with(tmp_path, "airflow_lineage: {connection: {host: marquez}}\n", "all: {hosts: {one: }}\n")
    (tmp_path / "role.yml").write_text("""
- hosts: all
  gather_facts: false
  roles: [{role: lineage.stack.airflow_existing, tags: never}]
  tasks:
    - lineage.stack.settings: {role: openlineage, view: with_access, inputs: {gateway: {}}}
      register: found
    - ansible.builtin.debug: {msg: "FOUND {{ found.value.units | map(attribute='name') | join }}"}
""")
    status, output = play(inventory, playbook=tmp_path / "role.yml")
    assert status == 0, output
    assert "FOUND lineage-relay-" in output


def test_marquez_needs_no_group_to_plan_its_upgrade(play, tmp_path):
    (tmp_path / "hosts.yml").write_text("all: {hosts: {one: }}\n")
    (tmp_path / "role.yml").write_text("""
- hosts: all
  gather_facts: false
  tasks:
    - block:
        - ansible.builtin.include_role: {name: lineage.stack.marquez, tasks_from: upgrade}
      rescue:  # the first task that needs the host fails
        - ansible.builtin.debug:
            msg: "FOUND {{ __rollback_settings.value.secrets_host }} {{ __rollback_settings.value.turns[0][0] }}"
""")
    _, output = play(tmp_path / "hosts.yml", playbook=tmp_path / "role.yml")
    assert "FOUND one marquez.service" in output


def test_ansibles_own_kinds_of_text_can_be_written_to_an_existing_airflows_yaml(play, tmp_path):
    variables = "airflow_lineage: {delivery: direct, file: /srv/events}\n"
    variables += "openlineage_connections: {marquez: {timeout: 7}}\n"
    inventory = inventory_with(tmp_path, variables, "airflow_existing: {hosts: {one: }}\nmarquez: {hosts: {two: }}\n")
    (tmp_path / "show.yml").write_text("""
- hosts: one
  gather_facts: false
  vars:
    read: {secrets: {gateway_token_1: the-token}, ca_cert: text}
    provider: "{{ lookup('lineage.stack.settings', 'airflow_existing', 'provider', gateway=read) }}"
    http: "{{ (provider.files[0].content | from_yaml).transport.http[0] }}"
  tasks:
    - ansible.builtin.debug: {msg: "FOUND {{ http.auth.apiKey }} {{ http.timeout }}"}
""")
    _, output = play(inventory, playbook=tmp_path / "show.yml")
    assert "FOUND the-token 7" in output


def test_the_roles_of_one_play_see_each_other(play, tmp_path):
    inventory = inventory_with(tmp_path, "---\n", "all: {hosts: {one: }}\n")
    (tmp_path / "role.yml").write_text("""
- hosts: all
  gather_facts: false
  roles: [{role: lineage.stack.marquez, tags: never}, {role: lineage.stack.airflow, tags: never}]
  tasks:
    - ansible.builtin.debug: {msg: "FOUND {{ lookup('lineage.stack.settings', 'backup').components | join('+') }}"}
""")
    status, output = play(inventory, playbook=tmp_path / "role.yml")
    assert status == 0, output
    assert "FOUND airflow+marquez" in output
