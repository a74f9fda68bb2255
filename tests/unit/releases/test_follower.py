"""Against a real repository and real releases. Only the import test, which needs an Airflow, compiles instead."""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.lineage.stack.plugins.filter import quoting
from ansible_collections.lineage.stack.plugins.module_utils.host import files, paths
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.releases import (
    folder_release,
    follower,
    git_snapshot,
    live_code,
)

PROJECT = {
    "dags/a.py": "a = 1",
    "include/x.py": "",
    "plugins/p.py": "",
    "requirements.txt": "-r more/dbt.txt",
    "more/dbt.txt": "cosmos",
}


class Host:
    def __init__(self, folder):
        self.folder, self.status, self.tested, self.meanwhile = folder, {}, [], lambda: None
        source = {"url": (folder / "repository").as_uri(), "version": "main", "subdir": "."}
        self.config = {"source": source | {"deploy_key": None, "known_hosts": None, "network": {}}, "note": "main"}
        subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder / "repository"], check=True)

    def push(self, contents):
        for name, text in contents.items():
            (path := self.folder / "repository" / name).parent.mkdir(exist_ok=True)
            path.unlink() if text is None else path.write_text(text)
        git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-C", self.folder / "repository"]
        subprocess.run([*git, "add", "--all"], check=True)
        subprocess.run([*git, "commit", "--quiet", "--message=change"], check=True)

    def play(self, note="main"):
        """Stages and switches as the role does. Returns whether that changed anything."""
        commit = git_snapshot.export(str(paths.AIRFLOW_GIT), **self.config["source"], check_mode=False)
        ours = {"dags/canary.py": "", "dbt-bin/dbt": "#!/bin/sh", follower.SETTINGS_NOTE: note} | commit["notes"]
        with tarfile.open(self.folder / "archive", "w") as tar:
            for name, text in ours.items():
                files.write(self.folder / "member", text, 0o755)
                tar.add(self.folder / "member", name)
        folders = {} if commit["project"] else {"dags": commit["path"]}
        given = (ours, ["dags", "plugins"], folders, {"dbt-env": "/dbt"}, None, False, str(self.folder / "archive"))
        code = paths.AIRFLOW_CODE
        staged = folder_release.stage(str(code.parent), str(code), *given, False, commit["project"])
        return live_code.switch("/release", staged["path"], False)["changed"] or staged["changed"]

    def import_test(self, release, code, environment, content, check_mode):
        self.tested.append(environment)
        self.meanwhile()
        try:
            compile(Path(code, "dags/a.py").read_text(), "a.py", "exec")
        except SyntaxError as error:
            raise TaskError(f"These files do not import.\n{error.text}") from None

    def follow(self, now=0):
        self.status = json.loads(json.dumps(follower.follow(self.config, self.status, now)))
        return self.status["problem"]

    @property
    def dag(self):
        return (paths.AIRFLOW_HOME / "dags/a.py").read_text()


@pytest.fixture
def host(tmp_path, monkeypatch):
    for name in ("RELEASE", "CODE", "GIT", "HOME", "CONFIG", "CFG"):
        monkeypatch.setattr(paths, f"AIRFLOW_{name}", paths.under(tmp_path, getattr(paths, f"AIRFLOW_{name}")))
    paths.AIRFLOW_HOME.mkdir(parents=True)
    paths.AIRFLOW_CONFIG.mkdir(parents=True)
    paths.AIRFLOW_CFG.touch()
    (paths.AIRFLOW_CONFIG / "airflow.env").touch()
    scratch = SimpleNamespace(TemporaryDirectory=lambda dir: tempfile.TemporaryDirectory())  # only root has /run
    monkeypatch.setattr(git_snapshot, "tempfile", scratch)
    monkeypatch.setattr(files, "sync", lambda path: None)
    host = Host(tmp_path)
    monkeypatch.setattr(follower.airflow, "import_test", host.import_test)
    host.push(PROJECT)
    host.play()
    return host


@pytest.mark.parametrize("subdir", [".", "dags"])
def test_a_push_goes_live_as_the_release_that_a_play_would_make(host, subdir):
    host.config["source"]["subdir"] = subdir
    host.play()
    assert (host.follow(), host.tested) == (None, [])
    host.push({"dags/a.py": "a = 2", "requirements.txt": "# dbt\r\n-r more/dbt.txt  # too\r\n"})
    assert (host.follow(), host.dag) == (None, "a = 2")
    assert os.access(paths.AIRFLOW_CODE / "dbt-bin/dbt", os.X_OK)
    assert os.readlink(paths.AIRFLOW_CODE / "dbt-env") == "/dbt"
    assert not host.play()


def test_a_broken_push_is_reported_and_tried_again_only_now_and_then(host, capsys):
    host.push({"dags/a.py": "hunter2 ="})
    assert host.follow(now=100).endswith("is not live. These files do not import.")
    assert "hunter2" in capsys.readouterr().err and "hunter2" not in str(host.status)
    assert host.follow(now=160) and len(host.tested) == 1
    assert host.follow(now=800) and len(host.tested) == 2
    assert (host.dag, host.status["since"]) == ("a = 1", 100)
    host.push({"dags/a.py": "a = 3"})
    assert (host.follow(now=810), host.dag) == (None, "a = 3")


def test_under_enforce_a_push_needs_a_plan_without_breaks(host, monkeypatch, capsys):
    host.config["plan"] = {"aliases": []}
    host.push({"dags/a.py": "a = 2"})
    monkeypatch.setattr(follower.plan.agent, "is_ready", lambda program: False)
    assert "No lineage plan could be made" in host.follow()
    monkeypatch.setattr(follower.plan, "_make", lambda *_: {"lines": ["BREAKS: t.c"], "refused": ["t.c"]})
    assert host.follow(now=1000).endswith('lineage_plan_accept: ["t.c"]')
    assert (host.dag, "BREAKS: t.c" in capsys.readouterr().err) == ("a = 1", True)
    monkeypatch.setattr(follower.plan, "_make", lambda *_: {"lines": [], "refused": []})
    assert (host.follow(now=2000), host.dag) == (None, "a = 2")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"more/dbt.txt": "cosmos>2"}, "the requirements"),
        ({"packages.txt": "jq"}, "packages.txt"),
        ({"plugins/p.py": "p = 2"}, "changes plugins"),
        ({"stray.py": "from airflow import DAG"}, "the layout"),
    ],
)
def test_a_push_that_needs_a_play_says_so_until_it_has_had_one(host, change, words):
    host.push(change | {"dags/a.py": "a = 2"})
    problem = host.follow()
    assert words in problem and "site.yml" in problem
    assert host.dag == "a = 1"
    assert host.play()
    assert host.follow() is None


def test_a_push_without_dags_and_a_lost_server_leave_the_dags(host):
    host.push({"dags/a.py": None, "dags/README": ""})
    assert "every DAG would go" in host.follow()
    host.config["source"]["url"] += "-gone"
    assert host.follow().startswith("Cannot read file://")
    assert host.dag == "a = 1"


def test_a_play_that_pins_a_version_is_never_undone(host):
    host.push({"dags/a.py": "a = 2"})
    host.meanwhile = lambda: host.play(note="v1")
    assert "meanwhile" in host.follow()
    host.push({"dags/a.py": "a = 3"})
    assert "not followed" in host.follow()
    assert (host.dag, (paths.AIRFLOW_CODE / follower.SETTINGS_NOTE).read_text()) == ("a = 2", "v1")


def test_airflows_home_has_the_projects_folders_and_keeps_its_own(host, capsys):
    (paths.AIRFLOW_HOME / "data").mkdir()
    host.push({"data/seed.csv": "", "dbt/a.sql": ""})
    host.follow()
    assert "data exists" in capsys.readouterr().out
    assert (paths.AIRFLOW_HOME / "dbt/a.sql").is_file() and not (paths.AIRFLOW_HOME / "data").is_symlink()
    host.push({"dbt/a.sql": None})
    host.follow()
    assert sorted(os.listdir(paths.AIRFLOW_HOME)) == ["dags", "data", "include", "more", "plugins"]


def test_the_import_test_gets_the_live_options_and_variables(host):
    text = 'a "b" \\ $c `d` 100%\nE="f"'
    paths.AIRFLOW_CFG.write_text(f"# Managed\n[my.core]\nname = {quoting.airflow_value(text)}\n")
    (paths.AIRFLOW_CONFIG / "airflow.env").write_text(quoting.to_env_file({"ONE": f"{text}\r\n", "TWO": ""}))
    host.push({"dags/a.py": "a = 2"})
    host.follow()
    assert host.tested == [{"AIRFLOW__MY_CORE__NAME": text, "ONE": f"{text}\r\n", "TWO": ""}]


def test_it_imports_with_the_standard_library_alone(tmp_path):
    (tmp_path / "lineage_follower").mkdir()
    for name in ("host", "releases"):
        (tmp_path / "lineage_follower" / name).symlink_to(Path(follower.__file__).parents[1] / name)
    command = [sys.executable, "-BSE", "-c", "import lineage_follower.releases.follower"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr == ""
