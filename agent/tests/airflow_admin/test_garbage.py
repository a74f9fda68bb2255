import subprocess
import sys
from pathlib import Path

SERVICE = """
import gc, os
from lineage_agent.airflow_admin.garbage import collect_seldom

usual = gc.get_threshold()
collect_seldom()
if not os.fork():
    print("task", gc.get_threshold() == usual, flush=True)
    os._exit(0)
os.wait()
print("service", gc.get_threshold() == usual)
"""


def test_a_task_collects_at_the_usual_rate_and_its_service_does_not():
    output = subprocess.check_output([sys.executable, "-c", SERVICE], cwd=Path(__file__).parents[2] / "src", text=True)
    assert output == "task True\nservice False\n"
