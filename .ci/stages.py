"""Runs make targets, prints the time of each, and ends with a table. A failure does not stop the others.

python .ci/stages.py "contract scenario-default" "lint unit"

The arguments run side by side, and the targets of each in turn. Only the first one's output shows as it comes.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass


@dataclass(frozen=True)
class Stage:
    name: str
    seconds: float
    failed: bool
    failed_tests: str = ""

    def __str__(self) -> str:
        minutes, seconds = divmod(round(self.seconds), 60)
        return f"{self.name:<20} {minutes:>3}:{seconds:02}  {'FAILED' if self.failed else 'ok'}"


def run(target: str, live: bool) -> Stage:
    start = time.monotonic()
    with tempfile.NamedTemporaryFile("r") as failures:
        done = subprocess.run(
            ["make", "--no-print-directory", target],
            stdin=subprocess.DEVNULL,
            stdout=None if live else subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            env=os.environ | {"STAGE_FAILURES": failures.name},
        )
        stage = Stage(target, time.monotonic() - start, bool(done.returncode), failures.read(2000))
    print(f"{done.stdout or ''}==> {stage}", flush=True)
    return stage


def main(lanes: list[str]) -> int:
    def in_turn(index: int) -> list[Stage]:
        return [run(target, live=index == 0) for target in lanes[index].split()]

    start = time.monotonic()
    with ThreadPoolExecutor() as pool:
        stages = [stage for lane in pool.map(in_turn, range(len(lanes))) for stage in lane]
    total = Stage("total, side by side", time.monotonic() - start, any(stage.failed for stage in stages))
    print(*(f"\nFailed in {stage.name}:\n{stage.failed_tests}" for stage in stages if stage.failed), sep="", end="")
    print(f"\n{'Stage':<20} {'Time':>6}", *stages, total, sep="\n")
    return int(total.failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
