"""The Prometheus rules fire when they should, on metrics that the agent really exports."""

import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from lineage_agent.delivery.relay import metrics
from lineage_agent.monitoring.monitor import board
from lineage_agent.monitoring.monitor.config import Config
from lineage_agent.monitoring.monitor.finding import outcome
from lineage_agent.monitoring.monitor.record import Record

RULES = Path(__file__).parents[3] / "roles/lineage_monitor/files/prometheus-rules.yml"
CASES = Path(__file__).with_name("rules.yml")
needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")


@pytest.fixture
def exported(tmp_path):
    config = Config(host="a", alerts="", state_dir=str(tmp_path), metrics_dir=str(tmp_path))
    board.post(config, [Record.of(outcome('disk:/a "b"\\', True, "", used_percent=5), "a", "pulse")], None)
    return (tmp_path / "lineage-monitor.prom").read_text()


def promtool(*arguments, stdin=None):
    done = subprocess.run(["promtool", *arguments], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@needs_promtool
def test_the_rules_fire_and_keep_quiet():
    promtool("check", "rules", RULES)
    promtool("test", "rules", CASES)


@needs_promtool
def test_the_monitors_metrics_are_well_formed(exported):
    promtool("check", "metrics", stdin=exported)


def test_every_rule_has_a_case_and_real_metrics(exported):
    text = RULES.read_text()
    assert set(re.findall(r"- alert: (\w+)", text)) == set(re.findall(r"alertname: (\w+)", CASES.read_text()))
    relay = metrics.of_status(defaultdict(int, name="marquez")).body.decode()
    assert set(re.findall(r"lineage_\w+", text)) <= set(re.findall(r"(?m)^(\w+){", exported + relay))
