"""SANDBOX_MARQUEZ_FORK_IMAGE names the fork on this engine. Without it, a copy of the first image stands for it."""

import os
import re
import subprocess
from datetime import UTC, datetime
from uuid import uuid4

from sandbox import hosts, images
from stack import settles

FORK = "ilum/marquez:0.53.1"
OFFICIAL = "marquezproject/marquez:0.51.1"
API = "http://127.0.0.1:5000/api/v1"


def deploy(stack, fails=False, **variables):
    return stack.play("site", "--tags=marquez", variables=variables, fails=fails)


def sql(stack, query):
    return stack.marquez_sql("graph", query)


def store(stack, job):
    event = {"eventType": "COMPLETE", "eventTime": datetime.now(UTC).isoformat(), "producer": "test"}
    event |= {"run": {"runId": str(uuid4())}, "job": {"namespace": "switch", "name": job}}
    assert stack.request("graph", "POST", f"{API}/lineage", event)[0] == 201


def jobs(stack):
    return {job["name"] for job in stack.request("graph", "GET", f"{API}/namespaces/switch/jobs")[1]["jobs"]}


def test_it_is_sized_for_its_host_and_commits_are_durable(stack):
    written = dict(re.findall(r"(?m)^(\w+) = '(.*)'$", stack.run("graph", "cat /etc/marquez/postgresql.conf")))
    size = f"pg_size_bytes(current_setting('shared_buffers')) = pg_size_bytes('{written['shared_buffers']}')"
    assert written["shared_buffers"] != "128MB"
    assert sql(stack, f"SELECT {size}") == "t"
    assert [sql(stack, f"SHOW {name}") for name in ("jit", "fsync", "synchronous_commit")] == ["off", "on", "on"]
    assert sql(stack, "SELECT to_regclass('lineage_stack_input_version') IS NOT NULL") == "t"
    assert deploy(stack).changed == 0


def test_with_no_airflow_the_stacks_graph_is_in_marquezs_database(stack):
    store(stack, "before")
    stack.run("graph", "systemctl start lineage-monitor.service")
    assert sql(stack, "SELECT name FROM lineage_graph.jobs") == "before"


def test_a_users_settings_win_and_a_mistyped_one_stops_only_the_play(stack):
    before = stack.invocations("graph")
    assert "wrok_mem" in deploy(stack, fails=True, marquez_db_config={"wrok_mem": "7MB"}).text
    assert stack.invocations("graph")["marquez-db.service"] == before["marquez-db.service"]
    sql(stack, "ALTER SYSTEM SET shared_buffers = '200MB'")
    deploy(stack, marquez_db_config={"work_mem": "7MB"})
    assert (sql(stack, "SHOW work_mem"), sql(stack, "SHOW shared_buffers")) == ("7MB", "200MB")


def test_one_variable_goes_to_the_fork_and_back_and_a_rollback_returns(stack):
    def running():
        return stack.run("graph", "docker inspect --format '{{.Config.Image}}' marquez")

    stack.run("graph", f"docker tag {running()} {OFFICIAL}")
    if real := os.environ.get("SANDBOX_MARQUEZ_FORK_IMAGE"):
        hosts_engine = ["docker", "exec", "--interactive", hosts.get(stack.name, "graph").container.name, "docker"]
        with images.archive([real]).open("rb") as archive:
            subprocess.run([*hosts_engine, "load"], stdin=archive, check=True)
        stack.run("graph", f"docker tag {real} {FORK}")
    else:
        stack.run("graph", f"docker create --name copy {OFFICIAL} && docker commit copy {FORK} && docker rm copy")

    deploy(stack, marquez_image=FORK)
    store(stack, "on_the_fork")
    assert (running(), jobs(stack)) == (FORK, {"before", "on_the_fork"})
    assert sql(stack, "SELECT count(*) FROM pg_extension WHERE extname = 'pg_trgm'") == ("1" if real else "0")
    deploy(stack, marquez_image=OFFICIAL)
    store(stack, "after")
    assert (running(), jobs(stack)) == (OFFICIAL, {"before", "on_the_fork", "after"})
    assert "lineage-agent replay --since" in stack.play(stack.folder / "rollback.yml").text
    assert running() == FORK
    settles(lambda: jobs(stack), {"before", "on_the_fork", "after"})


def test_an_older_image_is_refused(stack):
    older = "ilum/marquez:0.52.0"
    stack.run("graph", f"docker create --name copy {FORK} && docker commit copy {older} && docker rm copy")
    assert f"the database belongs to {FORK}" in deploy(stack, fails=True, marquez_image=older).text


def test_the_roles_in_a_users_play_restore_a_backup_and_the_events_since(stack, history):
    stack.play("backup", variables={"marquez_image": FORK})
    store(stack, "since_the_backup")
    sql(stack, "CREATE TABLE by_hand ()")
    archive = history.last_backup("graph", "marquez")
    stack.play(stack.folder / "restore.yml", variables={"archive": archive, "marquez_image": FORK})
    assert sql(stack, "SELECT to_regclass('by_hand')") == ""
    settles(lambda: jobs(stack), {"before", "on_the_fork", "after", "since_the_backup"})
