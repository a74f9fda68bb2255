import io
import tarfile
from pathlib import Path

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.releases import folder_release


@pytest.fixture
def stage(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_release.files, "sync", lambda path: None)  # syncing a busy disk takes seconds

    def stage(contents, **more):
        with tarfile.open(tmp_path / "archive", "w") as tar:
            for name, text in contents.items():
                member = tarfile.TarInfo(name)
                member.size, member.mode = len(text), 0o777 if name.endswith(".sh") else 0o666
                tar.addfile(member, io.BytesIO(text.encode()))
        options = {"root": str(tmp_path / "releases"), "live": str(tmp_path / "current"), "manifest": contents}
        options |= {"parts": ["dags", "plugins"], "host_folders": {}, "links": {}, "group": None, "bytecode": False}
        return folder_release.stage(**options | {"archive": str(tmp_path / "archive"), "check_mode": False} | more)

    return stage


def test_an_archive_is_asked_for_only_while_the_release_is_missing(stage, tmp_path):
    contents = {"dags/a.py": "a = 1", "dags/run.sh": ""}
    assert stage(contents, archive=None)["needs_archive"]
    foretold = stage(contents, archive=None, check_mode=True)
    assert not (tmp_path / "releases").exists()
    assert stage(contents, bytecode=True) == foretold
    assert stage(contents, archive=None) == foretold | {"changed": False}
    dags = Path(foretold["path"], "dags")
    assert (dags / "a.py").read_text() == "a = 1"
    assert [(dags / name).stat().st_mode & 0o777 for name in ("a.py", "run.sh")] == [0o644, 0o755]
    assert list(dags.glob("__pycache__/a.*.pyc"))


def test_a_change_shows_in_its_own_part_alone(stage, tmp_path):
    old = Path(stage({"dags/a.py": "1", "dags/b.py": "1", "plugins/p.py": "1"})["path"])
    (tmp_path / "current").symlink_to(old)
    result = stage({"dags/a.py": "2", "dags/c.py": "1", "plugins/p.py": "1"})
    assert result["diff"]["prepared"] == "change dags/a.py\nremove dags/b.py\nadd dags/c.py"
    assert result["paths"] == [f"{tmp_path}/current/.digests/dags"]
    assert result["files"] == [f"{tmp_path}/current/dags/{name}.py" for name in "abc"]
    digests = {
        part: {Path(p, ".digests", part).read_text() for p in (old, result["path"])} for part in ("dags", "plugins")
    }
    assert (len(digests["dags"]), len(digests["plugins"])) == (2, 1)
    assert (tmp_path / "current/dags/a.py").read_text() == "1"


def test_what_a_failed_play_left_is_not_a_release(stage, tmp_path):
    with pytest.raises(TaskError, match="outside the release"):
        stage({"dags/left.py": "", "../outside": ""})
    assert [path.name for path in (tmp_path / "releases").iterdir()] == [".partial"]
    assert [path.name for path in Path(stage({"dags/a.py": ""})["path"], "dags").iterdir()] == ["a.py"]


def test_a_repositorys_link_is_not_written_through(stage, tmp_path):
    theirs, repository = tmp_path / "theirs", tmp_path / "repository"
    theirs.write_text("theirs")
    theirs.chmod(0o600)
    repository.mkdir()
    for name in ("canary.py", "other.py"):
        (repository / name).symlink_to(theirs)
    path = stage({"dags/canary.py": "ours"}, host_folders={"dags": str(repository)})["path"]
    assert Path(path, "dags/canary.py").read_text() == "ours"
    assert (theirs.read_text(), theirs.stat().st_mode & 0o777) == ("theirs", 0o600)


def test_a_commit_of_a_project_changes_only_the_parts_that_it_touches(stage, tmp_path):
    for commit in "12":
        for name, text in {"dags/a.py": commit, "plugins/p.py": "same", ".env": "secret"}.items():
            (tmp_path / commit / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / commit / name).write_text(text)
    (tmp_path / "current").symlink_to(stage({"dags/canary.py": "ours"}, host_project=str(tmp_path / "1"))["path"])
    result = stage({"dags/canary.py": "ours"}, host_project=str(tmp_path / "2"))
    assert result["paths"] == [f"{tmp_path}/current/.digests/dags"]
    found = {path.name: path.read_text() for path in Path(result["path"]).rglob("*") if path.suffix == ".py"}
    assert found == {"a.py": "2", "canary.py": "ours", "p.py": "same"}
    assert not Path(result["path"], ".env").exists()
    unfetched = stage({"dags/canary.py": "ours"}, host_folders={"dags": str(tmp_path / "3")}, check_mode=True)
    assert unfetched["diff"]["prepared"] == "change dags/"


def test_a_kept_link_has_its_live_target_unless_it_is_given_another(stage, tmp_path):
    (tmp_path / "current").symlink_to(stage({"dags/a.py": "1"}, links={"env": "/one"}, kept_links=["env"])["path"])
    kept = stage({"dags/a.py": "2"}, kept_links=["env"])["path"]
    moved = stage({"dags/a.py": "2"}, links={"env": "/two"}, kept_links=["env"])["path"]
    assert [str(Path(path, "env").readlink()) for path in (kept, moved)] == ["/one", "/two"]
    assert not Path(stage({"dags/a.py": "2"})["path"], "env").is_symlink()
