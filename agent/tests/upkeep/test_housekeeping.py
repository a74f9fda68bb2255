"""What housekeeping deletes, and above all what it leaves."""

import fcntl
import json
import os
import pwd
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from lineage_agent.cli import main
from lineage_agent.upkeep.housekeeping import logs, releases

DAY = 86400
NOW = time.time()


def aged(path, days):
    os.utime(path, (NOW - days * DAY,) * 2, follow_symlinks=False)
    return path


def file(path, days=0, text="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return aged(path, days)


def release(root, name, days, marker=".complete", text=""):
    return aged(file(root / "opt" / name / marker, text=text).parent, days)


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    return path


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def prune(root, keep=1, **options):
    return list(releases.prune(root, keep, NOW, **options))


def test_old_logs_go_with_their_folders(tmp_path):
    file(tmp_path / "dag/old/task/1.log", 31)
    file(tmp_path / "dag/new/task/1.log", 29)
    (tmp_path / "dag/starting").mkdir()
    assert logs.prune(tmp_path, NOW - 30 * DAY, dry_run=True).files == 1
    assert names(tmp_path / "dag") == ["new", "old", "starting"]
    assert logs.prune(tmp_path, NOW - 30 * DAY) == logs.Tally(files=1, size=1)
    assert names(tmp_path / "dag") == ["new", "starting"]


def test_links_among_the_logs_are_not_followed(tmp_path):
    outside = file(tmp_path / "outside/data", 99)
    link(tmp_path / "logs/new", outside.parent)
    aged(link(tmp_path / "logs/old", outside.parent), 99)
    logs.prune(tmp_path / "logs", NOW - DAY)
    assert outside.exists()
    assert names(tmp_path / "logs") == ["new"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")
def test_logs_are_deleted_with_the_users_rights():
    with tempfile.TemporaryDirectory() as name:
        os.chown(name, pwd.getpwnam("nobody").pw_uid, -1)
        own, roots = file(Path(name, "own.log"), 9), file(Path(name, "roots/1.log"), 9)
        with logs.acting_as("nobody"):
            tally = logs.prune(Path(name), NOW - DAY)
        assert (own.exists(), roots.exists(), len(tally.errors), os.geteuid()) == (False, True, 1, 0)


def test_the_newest_the_young_the_live_and_the_way_back_stay(tmp_path):
    ages = {"today": 0.1, "young": 0.9, "unused": 2, "live": 3, "back": 4, "back-2": 5}
    made = {name: release(tmp_path, f"airflow/releases/{name}", days) for name, days in ages.items()}
    link(tmp_path / "opt/airflow/current", made["live"])
    link(tmp_path / "var/lib/lineage-stack/rollback/deep/python", made["back"] / "bin/python")
    assert prune(tmp_path, dry_run=True) == [f"Would remove {made[name]}" for name in ("unused", "back-2")]
    assert prune(tmp_path) == [f"Removed {made[name]}" for name in ("unused", "back-2")]
    assert names(tmp_path / "opt/airflow/releases") == ["back", "live", "today", "young"]


def test_leftovers_do_not_count_as_releases(tmp_path):
    release(tmp_path, "airflow/releases/killed", 2, marker="pyvenv.cfg")
    release(tmp_path, "airflow/releases/.removing", 0)
    release(tmp_path, "airflow/releases/whole", 9)
    prune(tmp_path)
    assert names(tmp_path / "opt/airflow/releases") == ["whole"]


def test_an_export_stays_as_long_as_its_code(tmp_path):
    for days, name in enumerate(("new", "gone", "live"), 2):
        export = release(tmp_path, f"airflow/git/{name}", days)
        code = release(tmp_path, f"airflow/code/{name}", days, ".manifest.json", json.dumps({"dags/": f"{export}/d"}))
    link(tmp_path / "opt/airflow/code/current", code)
    file(tmp_path / "opt/airflow/git/known_hosts", 99)
    prune(tmp_path)
    assert names(tmp_path / "opt/airflow/code") == ["current", "live", "new"]
    assert names(tmp_path / "opt/airflow/git") == ["known_hosts", "live", "new"]


def test_an_environment_of_dbt_stays_as_long_as_the_code_that_links_to_it(tmp_path):
    code = {}
    for days, name in enumerate(("new", "gone", "back", "live"), 2):
        manifest = json.dumps({"dbt-env": str(release(tmp_path, f"airflow/dbt/{name}", days))})
        code[name] = release(tmp_path, f"airflow/code/{name}", days, ".manifest.json", manifest)
    link(tmp_path / "opt/airflow/code/current", code["live"])
    link(tmp_path / "var/lib/lineage-stack/rollback/airflow-host/files/opt/airflow/code/current", code["back"])
    prune(tmp_path)
    assert names(tmp_path / "opt/airflow/dbt") == ["back", "live", "new"]


@pytest.mark.parametrize("how", ["cwd", "variable", "argument", "open file"])
def test_what_a_process_uses_stays(tmp_path, how):
    release(tmp_path, "lineage-agent/sources/new", 2)
    used = release(tmp_path, "lineage-agent/sources/used", 9)
    with open(used / ".complete" if how == "open file" else os.devnull) as held:
        process = subprocess.Popen(
            [sys.executable, "-c", "print(flush=True); input()", str(used) if how == "argument" else ""],
            cwd=used if how == "cwd" else "/",
            env={"PYTHONPATH": str(used)} if how == "variable" else {},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=held,
        )
    process.stdout.readline()
    kept = prune(tmp_path)
    process.communicate(b"\n")
    assert (kept, prune(tmp_path)) == ([], [f"Removed {used}"])


def test_a_build_keeps_its_folder_and_the_cache(tmp_path):
    release(tmp_path, "airflow/releases/new", 2)
    old = release(tmp_path, "airflow/releases/old", 9)
    cache = file(tmp_path / "var/cache/lineage-stack/uv/wheel", 9).parent
    descriptor = os.open(old.parent, os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    assert prune(tmp_path) == [f"Skipped {old.parent}: a play is building there."]
    os.close(descriptor)
    assert prune(tmp_path) == [f"Removed {old}", f"Removed {cache}"]


@pytest.mark.parametrize(("days", "stays"), [(6, True), (8, False)])
def test_an_idle_cache_goes(tmp_path, days, stays):
    cached = file(tmp_path / "var/cache/lineage-stack/uv/wheel", days)
    prune(tmp_path)
    assert cached.exists() == stays


@pytest.mark.parametrize("command", ["housekeeping", "close-runs"])
@pytest.mark.parametrize("text", [None, "{", "[]", '{"log_days": 0, "keep_releases": 1, "metadata_days": null}'])
def test_a_bad_settings_file_is_named(tmp_path, capsys, command, text):
    config = file(tmp_path / "config", text=text) if text else tmp_path / "config"
    assert main([command, "--config", str(config)]) == 2
    assert str(config) in capsys.readouterr().err


def test_the_folders_of_someone_elses_airflow_are_no_releases(tmp_path):
    for days, name in enumerate(("new", "old"), 2):
        release(tmp_path, f"airflow/code/{name}", days)
        release(tmp_path, f"lineage-agent/sources/{name}", days)
    list(releases.prune(tmp_path, 1, NOW, foreign_airflow=True))
    assert names(tmp_path / "opt/airflow/code") == ["new", "old"]
    assert names(tmp_path / "opt/lineage-agent/sources") == ["new"]
