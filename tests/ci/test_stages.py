"""The runner of stages, on a Makefile of the test's own."""

import re
import subprocess
import sys
from pathlib import Path

STAGES = Path(__file__).parents[2] / ".ci/stages.py"
MAKEFILE = """
good later:
\t@echo output of $@
bad:
\t@echo output of $@ >&2; echo a_test > $$STAGE_FAILURES; false
left:
\t@timeout 60 sh -c 'echo hello > pipe'
right:
\t@timeout 60 cat pipe
"""


def stages(folder, *lanes):
    (folder / "Makefile").write_text(MAKEFILE)
    done = subprocess.run([sys.executable, STAGES, *lanes], cwd=folder, stdout=subprocess.PIPE, text=True)
    output, _, table = done.stdout.rpartition("\nStage ")
    return done.returncode, output, dict(re.findall(r"^(\w+).* \d+:\d\d  (\w+)$", table, re.MULTILINE))


def test_a_failure_fails_the_run_and_every_stage_is_still_timed(tmp_path):
    status, output, table = stages(tmp_path, "good", "bad later")
    assert (status, table) == (1, {"good": "ok", "bad": "FAILED", "later": "ok", "total": "FAILED"})
    assert output.endswith("Failed in bad:\na_test\n")
    for name in ("good", "bad", "later"):
        assert re.search(rf"output of {name}\n.*==> {name} +\d+:\d\d", output, re.DOTALL)


def test_lanes_run_side_by_side(tmp_path):
    subprocess.run(["mkfifo", tmp_path / "pipe"], check=True)
    status, _, table = stages(tmp_path, "left", "right")
    assert (status, table) == (0, {"left": "ok", "right": "ok", "total": "ok"})
