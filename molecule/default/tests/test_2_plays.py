"""Later plays on the same host."""

import shutil
from functools import partial

import pytest

from stack import SECRETS, Airflow, clone, wait_for

_WATCH_ARGUMENTS = """
import glob, time
seen = set()
with open("/root/arguments", "ab", 0) as log:
    while True:
        for path in glob.glob("/proc/[0-9]*/cmdline"):
            try:
                line = open(path, "rb").read()
            except OSError:
                continue
            if line not in seen:
                seen.add(line)
                log.write(line + b"\\n")
        time.sleep(0.05)
"""


@pytest.fixture(scope="module")
def secrets(stack):
    names = [name for name in stack.run("solo", f"ls {SECRETS}").split() if not name.endswith(".earlier")]
    assert "airflow_fernet_key" in names
    return ["s3cr3t", *(stack.secret("solo", name) for name in names)]


def test_a_play_with_nothing_to_change_is_short_and_ends_with_the_verdict_and_the_urls(stack):
    play = stack.play("site")
    assert play.changed == 0
    assert len(play.output.splitlines()) <= 150, play.output
    last_task = play.output.rpartition("\nTASK [")[2].partition("\nPLAY RECAP")[0]
    starts = ("Lineage works", "Airflow: http://127.0.0.1:8080", "Marquez", "Report: http://127.0.0.1:8444")
    assert [start for line in last_task.splitlines() for start in starts if line.startswith(start)] == list(starts)


def test_status_fits_a_terminal(stack):
    output = stack.play("status").output
    assert "airflow-scheduler" in output
    assert [line for line in output.splitlines() if len(line) > 120] == []


def test_second_clone_changes_nothing_and_shows_no_secret(stack, secrets, tmp_path):
    clone(tmp_path)
    before = stack.invocations("solo")
    stack.run("solo", ["systemd-run", "--unit=watch-arguments", "python3", "-c", _WATCH_ARGUMENTS])
    try:
        play = stack.play("site", "-vvv", "--diff", root=tmp_path)
    finally:
        stack.run("solo", "systemctl stop watch-arguments")
    assert play.changed == 0
    assert "Lineage works" in play.text
    assert "airflow-scheduler.service" in before
    assert stack.invocations("solo") == before
    arguments = stack.run("solo", "cat /root/arguments")
    assert "lineage_agent.airflow_admin.content" in arguments
    assert [secret for secret in secrets if secret in play.output + arguments] == []


def test_check_mode_shows_changes_without_secrets_and_makes_none(stack, secrets):
    changes = {
        "airflow_config": {"core": {"parallelism": 4}, "company": {"api_token": "s3cr3t-new"}},
        "airflow_env": {"PASSWORD": "s3cr3t-env"},
        "airflow_admin": {"password": "s3cr3t-admin"},
        "airflow_variables": {"greeting": "s3cr3t-variable"},
        "marquez_database": {"password": "s3cr3t-marquez"},
        "marquez_pool_size": 5,
    }
    state = f"find /etc/airflow /etc/marquez {SECRETS} -type f | sort | xargs sha256sum"
    before = stack.run("solo", state), stack.invocations("solo")
    play = stack.play("site", "-vvv", "--check", "--diff", variables=changes)
    for shown in ("+parallelism = 4", "+  maxSize: 5", "+value: (hidden, new)", "+password: (hidden, new)"):
        assert shown in play.output
    assert [secret for secret in secrets if secret in play.output] == []
    assert (stack.run("solo", state), stack.invocations("solo")) == before


def test_no_secret_is_in_a_file_that_others_can_read_or_in_the_journal(stack, secrets):
    stack.write("solo", "/tmp/planted", secrets[1])
    patterns = [part for secret in secrets for part in ("-e", secret)]
    folders = [
        "/etc",
        "/var/lib",
        "/var/log",
        "/var/spool",
        "/run",
        "/srv",
        "/tmp",
        "/home",
        "/usr/local",
        "/opt/airflow/code",
    ]
    search = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "grep", "-rlsF", "-D", "skip"]
    assert stack.run("solo", [*search, *patterns, *folders], check=False) == "/tmp/planted"
    stack.run("solo", "rm /tmp/planted")
    journal = stack.run("solo", "journalctl -o cat")
    assert [secret for secret in secrets if secret in journal] == []


def test_dag_that_does_not_import_leaves_the_old_ones_live(stack, tmp_path):
    (tmp_path / "broken.py").write_text("from airflow.sdk import DAG\nimport no_such_module\n")
    live = stack.run("solo", "readlink /opt/airflow/code/current")
    play = stack.play("site", "--tags=dags", variables={"airflow_dags": {"path": str(tmp_path)}}, fails=True)
    assert "dags/broken.py" in play.text
    assert "No module named 'no_such_module'" in play.text
    assert stack.run("solo", "readlink /opt/airflow/code/current") == live


def test_tag_dags_switches_dags_in_and_restarts_nothing(stack, tmp_path):
    shutil.copytree(stack.folder / "code/dags", tmp_path, dirs_exist_ok=True)
    (tmp_path / "added.py").write_text('from airflow.sdk import DAG\n\ndag = DAG("added")\n')
    before = stack.invocations("solo")
    stack.play("site", "--tags=dags", variables={"airflow_dags": {"path": str(tmp_path)}})
    wait_for("the new DAG", lambda: stack.airflow_sql("solo", "SELECT 1 FROM dag WHERE dag_id = 'added'"))
    # Airflow parses a file at once only if it is of the switch's time, and the kernel's clock may give both one tick.
    assert not stack.run("solo", "cd /opt/airflow/code && find current -maxdepth 0 -newer current/dags/added.py")
    assert stack.invocations("solo") == before


def test_tag_dags_refuses_what_needs_a_restart(stack, tmp_path):
    live = stack.run("solo", "readlink /opt/airflow/code/current")
    play = stack.play("site", "--tags=dags", variables={"airflow_plugins": {"path": str(tmp_path)}}, fails=True)
    assert "Use the tag airflow" in play.text
    assert stack.run("solo", "readlink /opt/airflow/code/current") == live


def test_tag_config_refuses_an_upgrade(stack):
    play = stack.play("site", "--tags=config", variables={"airflow_version": "2.11.2"}, fails=True)
    assert "run site.yml without tags" in play.text
    assert play.changed == 0


def test_tag_config_refuses_what_it_could_only_half_apply(stack):
    oidc = {"issuer": "https://id.example.com", "client_id": "airflow", "client_secret": "s3cr3t-client"}
    before = stack.run("solo", "cat /etc/airflow/airflow.cfg")
    play = stack.play("site", "--tags=config", variables={"airflow_port": 8081, "airflow_oidc": oidc}, fails=True)
    assert "more is pending: airflow_port;" in play.text
    assert "airflow_ldap or airflow_oidc" in play.text
    assert stack.run("solo", "cat /etc/airflow/airflow.cfg") == before


def test_lost_secret_is_an_error_and_not_a_new_secret(stack):
    stack.run("solo", f"mv {SECRETS}/airflow_fernet_key /root/")
    try:
        play = stack.play("site", "--tags=airflow", fails=True)
        assert not stack.host("solo").file(f"{SECRETS}/airflow_fernet_key").exists
    finally:
        stack.run("solo", f"mv /root/airflow_fernet_key {SECRETS}/")
    assert "lacks airflow_fernet_key, although" in play.text


def test_drift_in_what_a_play_usually_skips_is_mended_and_a_removed_user_goes(stack):
    state = "getent passwd lineage-relay; id -Gn airflow"
    before = stack.run("solo", state)
    stack.run("solo", "usermod --shell /bin/sh lineage-relay && gpasswd --delete airflow lineage-spool")
    stack.run("solo", "echo interrupted > /var/lib/lineage-stack/trusted")
    stack.play("site", "--tags=airflow", variables={"airflow_users": []})
    assert stack.run("solo", state) == before
    assert stack.airflow_sql("solo", "SELECT username FROM ab_user ORDER BY 1").split() == ["admin", "lineage-verify"]
    assert stack.run("solo", "cat /var/lib/lineage-stack/trusted") != "interrupted"


def test_host_is_refused_before_any_change(stack):
    play = stack.play("site", variables={"stack_environment": "staging", "marquez_port": 22}, fails=True)
    assert "belongs to the environment default" in play.text
    assert "Port 22 is in use by sshd" in play.text
    assert play.changed == 0


def test_change_restarts_only_what_it_touches(stack):
    config = {"core": {"parallelism": 3}, "company": {"api_token": "s3cr3t-option"}}
    config |= {"api": {"instance_name": "100% $NOT_SET ; é"}, "triggerer": {"capacity": 50}}
    before = stack.invocations("solo")
    stack.play("site", "--tags=config", variables={"airflow_config": config})
    assert [unit for unit, now in stack.invocations("solo").items() if now != before[unit]] == [
        "airflow-triggerer.service"
    ]


def test_change_never_kills_a_running_task_and_stays_pending_until_it_has_ended(stack):
    airflow = Airflow(stack, "solo")
    before = stack.invocations("solo")
    run_id, change = airflow.hold(), {"airflow_env": {"CHANGED": "yes"}}
    refused = stack.play("site", "--tags=config", variables=change | {"airflow_drain_timeout": 1}, fails=True)
    assert f"long.hold of the run {run_id}" in refused.text
    assert "stack_allow=kill_tasks" in refused.text
    assert airflow.task_states(run_id) == {"hold": "running"}
    assert stack.invocations("solo") == before

    airflow.outlast(run_id, "solo", partial(stack.play, "site", "--tags=config", variables=change))
    assert stack.invocations("solo")["airflow-scheduler.service"] != before["airflow-scheduler.service"]


def test_lineage_is_proven_after_a_restart_of_the_host(stack):
    stack.reboot("solo")
    assert "Lineage works" in stack.play("verify").text
    assert Airflow(stack, "solo").call("GET", "/variables/limits")["value"] == '{"rows": 5}'
