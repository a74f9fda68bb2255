import subprocess
import sys
from pathlib import Path

import pytest

SCHEDULER = """
import os, signal, sys, time
from lineage_agent.airflow_admin.launch import repeat_lost_stop

class Collected:
    def __del__(self):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(5)

signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
if sys.argv[1] == "guarded":
    sys.unraisablehook = repeat_lost_stop
Collected()
time.sleep(30 if sys.argv[1] == "guarded" else 0)
print("still running")
"""


@pytest.mark.parametrize(("mode", "output"), [("plain", "still running\n"), ("guarded", "")])
def test_stop_that_arrives_in_a_finalizer(mode, output):
    source = Path(__file__).parents[2] / "src"
    done = subprocess.run([sys.executable, "-c", SCHEDULER, mode], cwd=source, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, output)
