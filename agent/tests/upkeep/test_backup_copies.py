"""What a folder of archives keeps, and what a peer takes."""

import hashlib
import io
import os
import shutil
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from lineage_agent import cli
from lineage_agent.upkeep.backup import retention

CONTENT = b"age-encryption.org/v1\n" + b"x" * 3_000_000
MB = 2**20


def name(days_ago=0, environment="prod"):
    return f"marquez-{environment}-{datetime.now(UTC) - timedelta(days=days_ago):%Y%m%dT%H%M%SZ}.tar.age"


def january(folder, days):
    paths = [folder / f"marquez-prod-202001{day:02}T023000Z.tar" for day in days]
    for path in paths:
        path.touch()
        os.truncate(path, MB)
    return paths


def days_left(folder):
    return sorted(int(path.name[19:21]) for path in folder.iterdir())


@pytest.mark.parametrize(("max_mb", "left"), [(9, list(range(1, 10))), (5, [1, 3, 5, 7, 9]), (2, [1, 9]), (1, [9])])
def test_middle_is_thinned_out_first(tmp_path, max_mb, left):
    retention.thin(january(tmp_path, range(1, 10))[-1], "marquez", "prod", 14, max_mb)
    assert days_left(tmp_path) == left


@pytest.mark.parametrize(("free_mb", "count"), [(1000, 9), (6, 5), (0, 3)])
def test_default_limit_follows_the_disk(tmp_path, monkeypatch, free_mb, count):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free_mb * MB))
    retention.thin(january(tmp_path, range(1, 10))[-1], "marquez", "prod", 14, None)
    assert len(days_left(tmp_path)) == count


def test_archive_just_written_stays_though_the_clock_went_back(tmp_path):
    retention.thin(january(tmp_path, [1, 20, 21, 22])[0], "marquez", "prod", 2, 1)
    assert days_left(tmp_path) == [1]


@pytest.fixture
def offer(tmp_path, monkeypatch, capsys):
    def offer(file, content=CONTENT, arrives=None):
        monkeypatch.setenv("SSH_ORIGINAL_COMMAND", f"{file} {len(content)} {hashlib.sha256(content).hexdigest()}")
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content if arrives is None else arrives)))
        status = cli.main(["receive-backup", f"--folder={tmp_path}", "--environment=prod", "--keep=2"])
        return capsys.readouterr().err if status else None

    return offer


def test_peer_stores_a_copy_once_and_keeps_the_newest_days(offer, tmp_path):
    _, kept = january(tmp_path, [1, 2])
    copy = tmp_path / name()
    assert offer(copy.name) is None
    assert "never replaced" in offer(copy.name, CONTENT + b"more")
    assert sorted(tmp_path.iterdir()) == [kept, copy]
    assert (copy.read_bytes(), copy.stat().st_mode & 0o777) == (CONTENT, 0o600)


@pytest.mark.parametrize(
    ("file", "more", "message"),
    [
        (f"../{name()}", {}, "only adds encrypted archives"),
        (name().removesuffix(".age"), {}, "only adds encrypted archives"),
        (name(environment="staging"), {}, "of the environment prod"),
        ("marquez-prod-20261399T000000Z.tar.age", {}, "only adds encrypted archives"),
        (name(-3), {}, "Check the clocks"),
        (name(3), {}, "Check the clocks"),
        (name(), {"content": b"a plain archive"}, "not encrypted"),
        (name(), {"arrives": CONTENT[:-1]}, "did not arrive whole"),
        (name(), {"arrives": CONTENT + b"x"}, "did not arrive whole"),
    ],
    ids=range(9),
)
def test_peer_refuses_anything_else_and_keeps_what_it_has(offer, tmp_path, file, more, message):
    before = january(tmp_path, [1, 2, 3])
    assert message in offer(file, **more)
    assert sorted(tmp_path.iterdir()) == before


def test_peer_does_not_let_its_disk_be_filled(offer, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5 * MB))
    assert "over half of the 5 MB free" in offer(name())
    assert not os.listdir(tmp_path)
