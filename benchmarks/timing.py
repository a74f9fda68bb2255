"""Times a play, and each of its tasks."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sandbox.common import ROOT


@dataclass
class Timing:
    """Seconds by step, which add up to the whole."""

    steps: dict[str, float] = field(default_factory=dict)
    output: str = ""
    _since: float = field(default_factory=time.monotonic)

    def lap(self, step: str) -> None:
        now = time.monotonic()
        self.steps[step] = self.steps.get(step, 0) + now - self._since
        self._since = now

    @property
    def seconds(self) -> float:
        return sum(self.steps.values())

    @property
    def changed(self) -> int:
        return sum(map(int, re.findall(r" changed=(\d+) ", self.output)))

    def profile(self, count: int) -> str:
        slowest = Counter(self.steps).most_common(count)
        rest = self.seconds - sum(seconds for _, seconds in slowest)
        rows = [*slowest, *([(f"{len(self.steps) - count} other steps", rest)] if len(self.steps) > count else [])]
        return "\n".join(f"    {seconds:6.1f} s  {step}" for step, seconds in rows)


def play(playbook: Path | str, inventories: Sequence[Path], *arguments: str) -> Timing:
    """Runs a playbook from the checkout, as a user would."""
    path = playbook if isinstance(playbook, Path) else ROOT / "playbooks" / f"{playbook}.yml"
    sources = [f"--inventory={inventory}" for inventory in inventories]
    command = [str(Path(sys.executable).with_name("ansible-playbook")), *sources, str(path), *arguments]
    # A task's name is printed as it starts only if skipped tasks are shown too.
    env = os.environ | {"LC_ALL": "C.UTF-8", "PYTHONUNBUFFERED": "1", "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "true"}
    timing, step = Timing(), "Ansible starts"
    with subprocess.Popen(
        command,
        cwd=ROOT,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        for line in process.stdout or ():
            timing.output += line
            if task := re.match(r"TASK \[(?:lineage\.stack\.)?(.*)\]", line):
                timing.lap(step)
                step = task[1]
    timing.lap(step)
    if process.returncode:
        raise SystemExit(f"{timing.output[-4000:]}\n{path.name} failed, so there is no figure.")
    return timing


def in_turns(cases: Mapping[str, Callable[[], Timing]], rounds: int) -> dict[str, list[Timing]]:
    """Each round runs every case, starting with another, so that a drift of the machine hits all alike."""
    names = list(cases)
    found: dict[str, list[Timing]] = {name: [] for name in names}
    for turn in range(rounds):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            found[name].append(cases[name]())
    return found


def report(measure: str, ours: Sequence[Timing], other: Sequence[Timing], target: float, steps: int) -> None:
    """Prints the ratio of the medians, and where the time of the median run went."""
    medians = [statistics.median(timing.seconds for timing in side) for side in (ours, other)]
    ratio = medians[0] / medians[1]
    runs = " against ".join(", ".join(f"{timing.seconds:.1f}" for timing in side) + " s" for side in (ours, other))
    print(f"\n{measure}: {ratio:.2f}, {'within' if ratio <= target else 'MISSES'} {target:g} ({runs})")
    print(min(ours, key=lambda timing: abs(timing.seconds - medians[0])).profile(steps), flush=True)
