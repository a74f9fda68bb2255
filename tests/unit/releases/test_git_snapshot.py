"""Against a real repository on disk."""

import functools
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.releases import git_snapshot


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    path = tmp_path_factory.mktemp("repository")

    def git(*arguments):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-C", path, *arguments]
        return subprocess.check_output(command, text=True).strip()

    git("init", "--quiet", "--initial-branch=main")
    (path / "dags").mkdir()
    (path / "docs").mkdir()
    (path / "docs/README").touch()
    (path / "away").symlink_to(path)
    commits = []
    for text in ("one", "two", "three"):
        (path / "dags/a.py").write_text(text)
        git("add", ".")
        git("commit", "--quiet", "--message", text)
        commits.append(git("rev-parse", "HEAD"))
    git("tag", "--annotate", "--message=1", "1.10", commits[0])
    return SimpleNamespace(url=path.as_uri(), commits=commits)


@pytest.fixture
def export(tmp_path, repository, monkeypatch):
    # Only root can write to /run.
    monkeypatch.setattr(
        git_snapshot, "tempfile", SimpleNamespace(TemporaryDirectory=lambda dir: tempfile.TemporaryDirectory())
    )
    options = {"subdir": "dags", "deploy_key": None, "known_hosts": None, "network": {}, "check_mode": False}
    return functools.partial(git_snapshot.export, root=str(tmp_path / "git"), url=repository.url, **options)


@pytest.mark.parametrize(("version", "index", "text"), [("main", 2, "three"), ("1.10", 0, "one"), (None, 1, "two")])
def test_a_branch_a_tag_or_a_commit_is_exported_once(export, repository, tmp_path, version, index, text):
    version = version or repository.commits[index]
    foretold = export(version=version, check_mode=True)
    assert (foretold["changed"], foretold["commit"]) == (True, repository.commits[index])
    assert list(tmp_path.iterdir()) == []
    assert export(version=version) == foretold
    assert Path(foretold["path"], "a.py").read_text() == text
    assert not list(tmp_path.glob("git/*/.git"))
    assert not export(version=version)["changed"]


def test_a_pinned_commit_needs_no_server_the_second_time(export, repository, tmp_path):
    export(version=repository.commits[0])
    assert not export(version=repository.commits[0], url=str(tmp_path / "gone"))["changed"]


def test_the_snapshots_may_lie_behind_a_link(export, tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "git").symlink_to("disk")
    assert Path(export(version="main")["path"], "a.py").is_file()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"version": "mian"}, "no branch or tag mian"),
        ({"version": "a" * 40}, "has no commit"),
        ({"version": "main", "subdir": "dag"}, "no folder dag at main"),
        ({"version": "main", "subdir": "away"}, "no folder away at main"),
        ({"version": "main", "url": "/no/repository"}, "Cannot read /no/repository"),
    ],
)
def test_a_failure_names_its_cause(export, options, words):
    with pytest.raises(TaskError, match=words):
        export(**options)


def test_a_login_reaches_git_outside_its_arguments(tmp_path):
    url, env = git_snapshot._access(
        tmp_path, "https://me:p%40ss%20%24x@example.com/a.git", None, None, tmp_path / "seen"
    )
    assert url == "https://example.com/a.git"
    assert "ss $x" not in str(env)
    answer = git_snapshot.run(
        ["git", "credential", "fill"], "No login:", stdin=f"url={url}\n", env=env | {"HOME": str(tmp_path)}
    )
    assert "username=me\npassword=p@ss $x\n" in answer.stdout


def test_an_export_without_python_files_does_not_replace_live_dags(export, tmp_path):
    live = tmp_path / "live"
    (live / "lineage_examples").mkdir(parents=True)
    for ours in ("lineage_canary.py", "lineage_examples/shop.py"):
        (live / ours).touch()
    assert export(version="main", subdir="docs", replaces=str(live))
    (live / "orders.py").touch()
    with pytest.raises(TaskError, match=r"no Python file in docs.*orders\.py.*stack_allow=no_dags"):
        export(version="main", subdir="docs", replaces=str(live))
    assert export(version="main", subdir="docs")
    assert export(version="main", replaces=str(live))
