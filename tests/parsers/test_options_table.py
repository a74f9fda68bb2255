"""The table of options beside each lock is that of the Airflow which the lock installs."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_table_is_current(release):
    command = [release / "bin/python", ROOT / "requirements/airflow_options.py"]
    installed = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    shipped = ROOT / f"roles/airflow/files/locks/airflow-{release.name}.options.json"
    assert json.loads(shipped.read_text()) == installed, "Run: make lock"
