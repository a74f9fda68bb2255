"""One story. Each test starts where the one before it ended."""

import subprocess

import pytest

from sandbox import hosts, ssh
from stack import ROOT, SECRETS, Airflow, wait_for

RELEASE = "21ebaee"
BACKUPS = "/var/backups/lineage-stack"


@pytest.fixture(scope="module")
def released(stack, tmp_path_factory):
    """Runs a playbook of the last release, which git's history has."""
    root = tmp_path_factory.mktemp("released")
    subprocess.run(
        ["tar", "-xC", root], input=subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT), check=True
    )
    return lambda playbook: stack.play(playbook, root=root, groups=stack.folder / "inventory")


def run(stack):
    airflow = Airflow(stack, "flow")
    run_id = airflow.trigger("history")
    assert airflow.finish(run_id) == "success"
    return run_id


def in_marquez(stack):
    """The DAG runs whose task Marquez shows as completed."""
    url = "http://127.0.0.1:5000/api/v1/namespaces/recovery/jobs/history.read/runs"
    status, answer = stack.request("graph", "GET", url)
    completed = [item for item in answer["runs"] if item["state"] == "COMPLETED"] if status == 200 else []
    return {item["facets"]["airflow"]["dagRun"]["run_id"] for item in completed}


def arrive(stack, runs):
    wait_for(f"the lineage of {runs}", lambda: in_marquez(stack) >= set(runs))


def replace(stack, name):
    hosts.get(stack.name, name).container.remove(force=True, v=True)
    hosts.up(stack.name, [name])
    assert not stack.host(name).file("/var/lib/lineage-stack").exists


@pytest.fixture(scope="module")
def runs():
    return []


def test_the_release_gets_a_backup_later_runs_and_a_backlog(stack, released, runs):
    released("site")
    stack.run("flow", "airflow connections add by_hand --conn-type generic --conn-password s3cr3t-by-hand")
    runs.append(run(stack))
    arrive(stack, runs)
    released("backup")
    runs.append(run(stack))
    arrive(stack, runs)
    stack.run("flow", "systemctl stop lineage-relay-marquez")
    runs.append(run(stack))
    assert in_marquez(stack) == set(runs[:2])


def test_it_takes_this_version_and_the_backlog_arrives(stack, runs):
    old = {host: stack.run(host, f"ls {BACKUPS}/*.tar") for host in ("flow", "graph")}
    for host, archive in old.items():
        stack.run(host, ["cp", archive, "/root/old.tar"])
    stack.play("backup")  # as a careful user does first
    assert "Lineage works" in stack.play("site").text
    arrive(stack, runs)
    assert stack.play("site", "--skip-tags=verify").changed == 0


def test_the_old_archives_restore_and_the_runs_since_are_in_marquez_again(stack, runs):
    archives = {"restore_airflow": "/root/old.tar", "restore_marquez": "/root/old.tar"}
    play = stack.play("restore", variables=archives | {"restore_on_host": True, "restore_confirm": True})
    assert "Lineage works" in play.text
    assert stack.airflow_sql("flow", "SELECT run_id FROM dag_run WHERE dag_id = 'history'") == runs[0]
    arrive(stack, runs)
    assert stack.run("graph", f"ls {BACKUPS}/marquez-*-before-restore.tar")


def test_each_host_has_the_others_archive_and_cannot_read_it(stack, runs):
    stack.airflow_sql("flow", "UPDATE dag SET is_paused = false")
    stack.play("backup")
    for host, other, component in (("flow", "graph", "marquez"), ("graph", "flow", "airflow")):
        for copy in stack.run(host, f"ls {BACKUPS}-copies/{other}/{component}-*").split():
            assert stack.run(host, ["head", "-c", "18", copy]) == "age-encryption.org"
            keys = "/etc/ssh/ssh_host_*_key $(grep -rls 'PRIVATE KEY' /etc/lineage-stack /root /home)"
            attempts = f"for key in {keys}; do age -d -i $key -o /dev/null {copy} && echo $key; done; command -v age"
            assert stack.run(host, attempts) == "/usr/bin/age"
    runs.append(run(stack))
    arrive(stack, runs)


def from_peer(stack, component):
    return {f"restore_{component}": "peer", "restore_identity_file": str(ssh.key_file(stack.name))}


def test_marquezs_host_is_destroyed_and_comes_back_with_the_runs_since_its_copy(stack, runs):
    replace(stack, "graph")
    refusal = stack.play("site", fails=True)
    assert ("restore_marquez=peer" in refusal.text, refusal.changed) == (True, 0)
    assert "Lineage works" in stack.play("restore", variables=from_peer(stack, "marquez")).text
    arrive(stack, runs)


def test_airflows_host_is_destroyed_and_comes_back(stack, runs):
    before = stack.run("flow", f"sha256sum {SECRETS}/* /var/lib/lineage-stack/installation")
    replace(stack, "flow")
    assert "Lineage works" in stack.play("restore", variables=from_peer(stack, "airflow")).text
    assert stack.run("flow", f"sha256sum {SECRETS}/* /var/lib/lineage-stack/installation") == before
    stack.airflow_sql("flow", "UPDATE dag SET is_paused = false")
    arrive(stack, [*runs, run(stack)])
