"""How long the plays take, each as a ratio within this run. "make bench" runs all measures, on a host of its own."""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from benchmarks import plain_script
from benchmarks.timing import Timing, in_turns, play, report
from sandbox import hosts, inventory
from sandbox.common import ROOT

STACK, HOST = "bench", "solo"
MEASURES = ("validate", "cold", "idle", "lines", "change", "scale")
IDLE_TASKS = 70
DAG = """from airflow.sdk import DAG
from airflow.providers.standard.operators.bash import BashOperator

with DAG("{name}", description="{note}"):
    BashOperator(task_id="nothing", bash_command="true")
"""


class Bench:
    def __init__(self, folder: Path, rounds: int, steps: int) -> None:
        self.folder, self.rounds, self.steps = folder, rounds, steps
        self.edition = itertools.count(int(time.time()))
        self.declare()

    def declare(self, dags: int = 1, **variables: Any) -> None:
        """Writes the inventory: one host with everything, and that many DAG files."""
        (self.folder / "dags").mkdir(exist_ok=True)
        for stale in (self.folder / "dags").iterdir():
            stale.unlink()
        for number in range(dags):
            self.write_dag(f"bench_{number}", "first")
        self.write("hosts.yml", {group: {"hosts": {HOST: None}} for group in ("airflow", "marquez")})
        self.write("group_vars/all.yml", {"airflow_dags": {"path": "dags"}, **variables})

    def write(self, name: str, content: Mapping[str, Any] | list[Any]) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(yaml.safe_dump(content))
        return path

    def write_dag(self, name: str, note: str) -> None:
        (self.folder / "dags" / f"{name}.py").write_text(DAG.format(name=name, note=note))

    def play(self, playbook: Path | str, *arguments: str) -> Timing:
        return play(playbook, [self.folder / "hosts.yml", inventory.path(STACK)], *arguments)

    def await_row(self, query: str) -> None:
        psql = ["runuser", "-u", "postgres", "--", "psql", "-XAtc", query, "airflow"]
        host, deadline = hosts.get(STACK, HOST), time.monotonic() + 300
        while not host.run(psql).stdout.strip():
            if time.monotonic() > deadline:
                raise SystemExit(f"No row after 300 s: {query}")
            time.sleep(0.3)

    def validate(self) -> None:
        def run(count: int) -> Timing:
            workers = {f"worker{number}": {"ansible_host": f"worker{number}.invalid"} for number in range(count - 3)}
            groups = {"airflow_db": {"db": None}, "airflow_scheduler": {"main": None}, "marquez": {"marquez": None}}
            tree: dict[str, Any] = {group: {"hosts": members} for group, members in groups.items()}
            tree["airflow_worker"] = {"hosts": workers}
            # Any attempt to reach a host fails the play.
            tree["all"] = {"vars": {"ansible_ssh_executable": "/bin/false"}}
            return play("validate", [self.write(f"many/{count}.yml", tree)])

        found = in_turns({"200": lambda: run(200), "20": lambda: run(20)}, self.rounds)
        report("validate.yml, 200 hosts against 20", found["200"], found["20"], 10, self.steps)

    def cold(self) -> None:
        """One round, which leaves the host deployed."""
        hosts.down(STACK)
        variables = yaml.safe_load(hosts.up(STACK, [HOST]).read_text())["all"]["vars"]
        script = plain_script.run(hosts.get(STACK, HOST), variables)
        hosts.down(STACK)
        hosts.up(STACK, [HOST])
        ours = self.play("site")
        if "Lineage works" not in ours.output:
            raise SystemExit("site.yml proved nothing.")
        report("Bare host to verified lineage, against the plain script", [ours], [script], 1.15, self.steps)
        print(f"  The script:\n{script.profile(self.steps)}")

    def _nothing(self) -> Timing:
        tasks = [{"name": "Nothing", "ansible.builtin.ping": None} for _ in range(IDLE_TASKS)]
        return self.play(
            self.write("idle.yml", [{"hosts": HOST, "gather_facts": False, "become": True, "tasks": tasks}])
        )

    def idle(self) -> None:
        def unchanged() -> Timing:
            timing = self.play("site", "--skip-tags=verify")
            if timing.changed:
                raise SystemExit(f"{timing.output}\nsite.yml had something to change.")
            return timing

        found = in_turns({"site": unchanged, "idle": self._nothing}, self.rounds)
        report("Nothing to change, against 70 idle tasks", found["site"], found["idle"], 0.5, self.steps)

    def lines(self) -> None:
        """As installed by pip, outside the checkout and with no ansible.cfg."""
        venv, uv = self.folder / "venv", Path(sys.executable).with_name("uv")
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, venv], check=True)
        core = f"ansible-core=={version('ansible-core')}"
        subprocess.run([uv, "pip", "install", "--quiet", "--python", venv, ROOT, core], check=True)
        command = [f"{venv}/bin/ansible-playbook", "-ihosts.yml", f"-i{inventory.path(STACK)}", "lineage.stack.site"]
        done = subprocess.run(command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if "Lineage works" not in done.stdout or Timing(output=done.stdout).changed:
            raise SystemExit(f"{done.stdout}{done.stderr}\nsite.yml failed, or had something to change.")
        count = len((done.stdout + done.stderr).splitlines())
        print(f"\nLines of a green play with nothing to change: {count}, {'within' if count <= 150 else 'MISSES'} 150")

    def change(self) -> None:
        def dag() -> Timing:
            note = f"edition {next(self.edition)}"
            self.write_dag("bench_0", note)
            timing = self.play("site", "--tags=dags")
            self.await_row(f"SELECT 1 FROM dag WHERE dag_id = 'bench_0' AND description = '{note}'")
            timing.lap("Airflow parses the DAG")
            return timing

        def option() -> Timing:
            """Every unit reads this section. The play ends when they have restarted and answer."""
            self.declare(airflow_config={"core": {"max_map_length": next(self.edition)}})
            return self.play("site", "--tags=config")

        found = in_turns({"DAG": dag, "idle": self._nothing, "option": option}, self.rounds)
        for kind in ("DAG", "option"):
            report(f"One changed {kind} until live, against 70 idle tasks", found[kind], found["idle"], 0.5, self.steps)

    def scale(self) -> None:
        def add(count: int) -> Timing:
            self.declare(airflow_connections=[], airflow_variables={})
            self.play("site", "--tags=airflow")
            # New names each time, so that no import test is remembered.
            names = [f"item_{next(self.edition)}" for _ in range(count)]
            connections = [{"id": name, "type": "http", "host": "example.com", "password": name} for name in names]
            self.declare(0, airflow_connections=connections, airflow_variables={name: name for name in names})
            for name in names:
                self.write_dag(name, "first")
            timing = self.play("site", "--skip-tags=verify")
            self.await_row(f"SELECT 1 FROM variable WHERE key = '{names[-1]}'")
            return timing

        found = in_turns({"50": lambda: add(50), "500": lambda: add(500)}, 1)
        report("500 connections, variables and DAG files, against 50", found["500"], found["50"], 2, self.steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"some of: {', '.join(MEASURES)}")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=12, help="lines of each profile")
    parser.add_argument("--keep", action="store_true", help="keep the host, for the next run to use")
    args = parser.parse_args()
    if unknown := set(args.measures) - set(MEASURES):
        parser.error(f"{unknown.pop()} is no measure. They are: {', '.join(MEASURES)}.")
    chosen = [name for name in MEASURES if name in (args.measures or MEASURES)]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), args.rounds, args.steps)
        try:
            if "cold" not in chosen and chosen != ["validate"]:
                hosts.up(STACK, [HOST])
                bench.play("site", "--skip-tags=verify")
            for name in chosen:
                getattr(bench, name)()
        finally:
            if not args.keep and chosen != ["validate"]:
                hosts.down(STACK)


if __name__ == "__main__":
    main()
