"""The status block, from a host's files and a scripted systemd."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import task
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import status as host_status

SOURCE = Path(__file__).parents[3] / "agent/src"
SYSTEMCTL = """#!/bin/sh
case $1 in
  list-unit-files) printf '%s static\\n' airflow-worker.service lineage-a.timer lineage-a.service postgresql@.service ;;
  show) shift 3; for unit; do case $unit in
    lineage-a.service) printf 'ActiveState=failed\\nSubState=failed\\n\\n' ;;
    *) printf 'ActiveState=active\\nSubState=running\\n\\n' ;;
  esac; done ;;
esac
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.fixture
def root(tmp_path, monkeypatch):
    write(tmp_path / "var/lib/lineage-stack/environment", "staging\n")
    monkeypatch.setattr(task, "_PATH", f"{write(tmp_path / 'bin/systemctl', SYSTEMCTL).parent}:/usr/bin:/bin")
    return tmp_path


def section(root, name, roles=()):
    rows = host_status.report(list(roles), False, root)["rows"]
    return [(row["name"], row["value"], row["ok"]) for row in rows if row["section"] == name]


def test_a_bare_host(tmp_path):
    assert host_status.report(["airflow"], False, tmp_path)["lines"][0].startswith("NOT DEPLOYED")


def test_a_failed_timer_and_a_missing_role_are_marked(root):
    assert section(root, "Units", ["airflow", "marquez"]) == [
        ("airflow-worker.service", "active (running)", True),
        ("lineage-a.timer", "active (running); its last run failed: journalctl -u lineage-a", False),
        ("marquez", "not deployed: run site.yml", False),
    ]
    assert host_status.report([], False, root)["lines"][0].startswith("Environment staging: NEEDS ATTENTION (1 ")


def test_the_commit_of_the_dags(root):
    code = write(root / "opt/airflow/code/a/.manifest.json", json.dumps({"dags/": "/opt/airflow/git/abc123/x"})).parent
    code.with_name("current").symlink_to(code)
    assert section(root, "Versions") == [("DAGs", "commit abc123", True)]


def test_a_push_that_is_not_live_is_marked(root):
    status = {"branch": "main", "checked": time.time() - 600, "problem": "Commit abc is not live."}
    write(root / "opt/airflow/follower/status.json", json.dumps(status))
    assert section(root, "Versions") == [("branch main", "10 min ago: Commit abc is not live.", False)]


def test_a_spool_without_its_relay(root):
    (spool := root / "var/spool/lineage/catalog").mkdir(parents=True)
    agent = f'#!/bin/sh\nPYTHONPATH="{SOURCE}" exec "{sys.executable}" -m lineage_agent "$@" --spool "{spool}"\n'
    write(root / "usr/local/bin/lineage-agent", agent)
    counts, problem = section(root, "Relays")
    assert counts == ("catalog", "waiting 0, delivered 0, set aside 0, dropped 0", True)
    assert problem[1].startswith("The relay is not running") and not problem[2]


@pytest.mark.parametrize(("days", "ok"), [(20, False), (40, True)])
def test_a_certificate_near_its_end(root, days, ok):
    pem = write(root / "etc/lineage-stack/tls/host.pem", "")
    command = f"openssl req -x509 -newkey ed25519 -nodes -subj /CN=x -days {days} -keyout - -out -"
    pem.write_bytes(subprocess.run(command.split(), capture_output=True, check=True).stdout)
    ((_, value, found),) = section(root, "Certificates")
    assert (value.endswith(f"in {days - 1} days"), found) == (True, ok)


def test_damage_hides_nothing_else(root):
    write(root / "etc/lineage-stack/tls/host.pem", "damaged")
    write(root / "var/lib/lineage-stack/last-backup-airflow.json", "{")
    record = {"time": "2025-01-01T00:00:00Z", "path": "/backups/\x1b[2J"}
    write(root / "var/lib/lineage-stack/last-backup-marquez.json", json.dumps(record))
    assert section(root, "Certificates")[0][::2] == ("cannot be read", False)
    airflow, marquez = section(root, "Backups")
    assert (airflow[2], marquez[2]) == (False, True)
    assert marquez[1].endswith("days ago), /backups/?[2J")


def test_the_table_wraps_long_text_under_its_column_and_a_long_name_widens_nothing(root):
    failed = {"status": "failed", "checked_at": "2025-01-01T00:00:00Z", "message": "too few rows " * 20}
    results = [failed | {"name": "short"}, failed | {"name": "long" * 20}]
    write(root / "var/lib/lineage-monitor/board/latest.json", json.dumps({"results": results}))
    write(root / "etc/lineage-stack/monitor.json", "{}")
    lines = host_status.report([], False, root)["lines"]
    assert lines[1:3] == ["Units", "  airflow-worker.service  active (running)"]
    monitor = lines[lines.index("Monitor") + 1 :]
    assert max(map(len, lines)) <= 110
    assert monitor[1].startswith("! short                   failed, ")
    assert monitor[2].startswith(" " * 26) and monitor[2][26] != " "
    assert f"! {'long' * 20}" in monitor
    assert " ".join(" ".join(monitor).split()).count("too few rows") == 40
