import os

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import files
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError


def apply(path, check_mode=False, **item):
    return files.reconcile([{"path": str(path), **item}], check_mode)


@pytest.mark.parametrize(
    "item", [{"content": "é\r\n"}, {"content": ""}, {"state": "directory"}, {"state": "link", "target": "nowhere"}]
)
def test_check_mode_foretells_the_one_change(tmp_path, item):
    path = tmp_path / "it"
    foretold = apply(path, True, **item)
    assert list(tmp_path.iterdir()) == []
    assert apply(path, **item) == foretold
    assert foretold["paths"] == [str(path)]
    assert not apply(path, **item)["changed"]
    assert apply(path, state="absent")["changed"]
    assert list(tmp_path.iterdir()) == []
    assert not apply(path, state="absent")["changed"]


def test_a_mode_is_mended_without_a_new_file(tmp_path):
    path = tmp_path / "deep" / "file"
    apply(path, content="a")
    inode = path.stat().st_ino
    assert "mode 600" in apply(path, content="a", mode="0600")["diff"][0]["after"]
    assert (path.stat().st_ino, path.stat().st_mode & 0o777) == (inode, 0o600)


def test_a_diff_shows_text_but_no_secret(tmp_path):
    path = tmp_path / "file"
    assert apply(path, content="first-value")["diff"][0]["after"] == "first-value"
    result = apply(path, content="second-value", secret=True, mode="0640")
    assert result["changed"]
    assert "-value" not in str(result)


def test_a_secret_for_everyone_is_refused(tmp_path):
    with pytest.raises(TaskError, match="must give others nothing"):
        apply(tmp_path / "file", content="a", secret=True)
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_fails_its_check_leaves_the_old_one(tmp_path):
    path, check = tmp_path / "file", ["grep", "-q", "good", "%s"]
    apply(path, content="good", validate=check)
    with pytest.raises(TaskError, match="is not valid"):
        apply(path, content="bad", validate=check)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"file": "good"}


def test_keep_leaves_what_is_there(tmp_path):
    apply(tmp_path / "file", content="first", keep=True)
    assert not apply(tmp_path / "file", content="second", keep=True)["changed"]
    assert (tmp_path / "file").read_text() == "first"


def test_links_are_replaced_and_removed_without_touching_their_targets(tmp_path):
    target, link = tmp_path / "folder" / "file", tmp_path / "link"
    apply(target, content="theirs")
    apply(link, state="link", target=str(target))
    apply(link, content="ours")
    assert not link.is_symlink()
    apply(link, state="link", target="folder")
    assert os.readlink(link) == "folder"
    apply(link, state="absent")
    assert target.read_text() == "theirs"


def test_a_missing_account_is_an_error_but_not_in_check_mode(tmp_path):
    item = {"content": "a", "owner": "no-such-account"}
    assert apply(tmp_path / "file", True, **item)["changed"]
    with pytest.raises(TaskError, match="no-such-account"):
        apply(tmp_path / "file", **item)


def test_a_staged_folder_appears_whole_or_not_at_all(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "sync", lambda path: None)  # syncing a busy disk takes seconds
    with pytest.raises(TaskError), files.staged(tmp_path / "release") as partial:
        (partial / "half").touch()
        raise TaskError("interrupted")
    assert not (tmp_path / "release").exists()
    with files.staged(tmp_path / "release") as partial:
        (partial / "whole").touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["release", "whole"]
