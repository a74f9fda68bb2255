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
