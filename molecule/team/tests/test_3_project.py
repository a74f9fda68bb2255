"""The repository as it was deployed from the controller, and then from a branch that the host follows."""

import base64
import subprocess

import pytest

from branch import Branch
from stack import settles

CODE = "/opt/airflow/code/current"
WORK = "/home/git/team"
PUSHED = """from airflow import DAG
from airflow.models import Variable
from include.pushed import NAME

dag = DAG(NAME, schedule=None, tags=[Variable.get("team")])
"""


def tags(stack, dag):
    return stack.airflow_sql("solo", f"SELECT name FROM dag_tag WHERE dag_id = '{dag}' ORDER BY 1").split()


def test_dags_find_the_projects_files_packages_and_the_inventorys_values(stack, airflow):
    settles(lambda: (tags(stack, "load"), tags(stack, "files")), (["bronze", "shop"], ["shop"]), 300)
    assert airflow.finish(airflow.trigger("files")) == "success"
    assert "team" in [plugin["name"] for plugin in airflow.call("GET", "/plugins")["plugins"]]


def test_the_projects_env_file_stays_on_the_controller(stack):
    assert "MADEUP-for-a-laptop" in (stack.folder / "repository/.env").read_text()
    assert stack.run("solo", f"grep -rl MADEUP-for-a-laptop {CODE}/ /etc/airflow", check=False) == ""


class Repository(Branch):
    """The repository on a git server that the host reaches over SSH."""

    def __init__(self, stack):
        super().__init__(stack, "solo", WORK)
        packed = subprocess.check_output(
            ["tar", "-cz", "--exclude=__pycache__", "-C", stack.folder / "repository", "."]
        )
        script = f"""set -e
            command -v git || {{ apt-get -q update && apt-get -qy install --no-install-recommends git; }}
            useradd --create-home --password '*' --shell /usr/bin/git-shell git
            mkdir {WORK} /home/git/.ssh
            echo {base64.b64encode(packed).decode()} | base64 -d | tar -xz -C {WORK}
            ssh-keygen -q -t ed25519 -N '' -f /home/git/key
            mv /home/git/key.pub /home/git/.ssh/authorized_keys
            git init -qb main {WORK}"""
        stack.run("solo", script)
        self.key = stack.run("solo", "cat /home/git/key && rm /home/git/key")
        dags = {"git": f"git@127.0.0.1:{WORK}", "version": "main", "deploy_key": self.key}
        self.variables = {"airflow_dags": dags | {"follow": True, "follow_seconds": 5}}

    def live(self):
        return self.stack.run("solo", f"readlink {CODE}")


@pytest.fixture(scope="module")
def branch(stack):
    branch = Repository(stack)
    try:
        branch.push({})
        assert (
            branch.key.splitlines()[2]
            not in stack.play("site", "-t", "airflow", "-D", variables=branch.variables).output
        )
        yield branch
    finally:
        if stack.host("solo").file(f"{CODE}/.follows").exists:
            stack.play("site", "-t", "airflow")
        stack.run("solo", "userdel --force --remove git")


def test_a_push_goes_live_with_no_restart_and_a_play_agrees(stack, branch):
    before = stack.invocations("solo")
    assert branch.problem(branch.push({"dags/pushed.py": PUSHED, "include/pushed.py": "NAME = 'pushed'"})) is None
    settles(lambda: tags(stack, "pushed"), ["shop"], 300)
    assert stack.run("solo", f"{CODE}/dbt-env/bin/python -c 'import dbt.adapters.postgres; print(1)'") == "1"
    assert stack.play("site", "-t", "dags,verify", variables=branch.variables).changed == 0
    assert stack.invocations("solo") == before


def test_only_root_has_the_deploy_key(stack, branch):
    search = ["grep", "-rlsF", "-D", "skip", branch.key.splitlines()[2], "/etc", "/opt/airflow/code", "/var/log"]
    assert stack.run("solo", search, check=False) == "/etc/lineage-stack/follow.json"
    assert stack.run("solo", ["runuser", "-u", "airflow", "--", *search], check=False) == ""


def test_a_push_that_does_not_import_is_not_live_and_shows(stack, branch):
    live = branch.live()
    commit = branch.push({"dags/broken.py": "from airflow import DAG\nimport not_installed"})
    assert "do not import" in branch.problem(commit)
    assert branch.live() == live
    assert "No module named 'not_installed'" in stack.run("solo", "journalctl -u lineage-follow")
    assert f"Commit {commit[:12]} is not live" in stack.play("status", variables=branch.variables).text


def test_a_push_of_requirements_asks_for_a_play(branch):
    live = branch.live()
    commit = branch.push({"dags/broken.py": "", "requirements/dbt.txt": "astronomer-cosmos\ncowsay\n"})
    assert "only a play installs packages" in branch.problem(commit)
    assert branch.live() == live


def test_switching_it_off_removes_the_follower(stack, branch):
    stack.play("site", "-t", "airflow")
    places = "/etc/lineage-stack/follow.json /opt/airflow/follower /etc/systemd/system/lineage-follow.*"
    assert stack.run("solo", f"ls -d {places} {CODE}/dags/pushed.py", check=False) == ""
    assert stack.run("solo", "systemctl list-units --all --no-legend 'lineage-follow*'") == ""
