"""The tasks that run dbt: from a shell command, or as one of Cosmos's local operators."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from airflow import settings

from lineage_agent.airflow_lineage.scope import Traced
from lineage_agent.airflow_plan import dbt_nodes, jobs, shell
from lineage_agent.airflow_plan.shell import Command
from lineage_agent.airflow_plan.tables import Source, Tables
from lineage_agent.airflow_plan.templates import Places, Render
from lineage_agent.errors import AgentError
from lineage_agent.planning.dbt_project import Compiled, Node
from lineage_agent.planning.model import Job
from lineage_agent.tracing.sql.model import Lineage, load

_SECONDS_A_COMMAND = 600
_COSMOS = {f"Dbt{name}LocalOperator": name.lower() for name in ("Run", "Seed", "Snapshot", "Build", "Test")}
_OURS = ("PYTHONPATH", "TMPDIR", "LINEAGE_AGENT_PYTHON")


class Dbt:
    """It compiles once for all tasks that give dbt the same words."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._compiled: dict[str, Compiled] = {}

    def runs_in(self, task: Any) -> bool:
        command = getattr(task, "bash_command", None)
        return bool(_verb(task) or (isinstance(command, str) and shell.MENTION.search(command)))

    def code(self, task: Any) -> str:
        command = str(getattr(task, "bash_command", "")).replace(str(self._code), "")
        return jobs.digest([command, self._projects])

    def prepare(self, task: Any, render: Render) -> Callable[[Tables], list[Job]]:
        if _verb(task):
            return self._of_cosmos(task, render)
        given = {name: self._places(str(value)) for name, value in render(task.env or {}).items()}
        environment = (dict(os.environ) if task.env is None or task.append_env else {}) | given
        folder = self._places(render(task.cwd) or tempfile.gettempdir())
        commands = shell.dbt_commands(self._places(render(task.bash_command)), folder, environment)
        return partial(_as_children, task, [self._compile(command) for command in commands])

    def _of_cosmos(self, task: Any, render: Render) -> Callable[[Tables], list[Job]]:
        """Cosmos makes a task for each node, and all of those share one compilation of the project."""
        for field in ("env", "vars", "select", "exclude", "selector", "models", "full_refresh"):
            if field in task.template_fields:
                setattr(task, field, render(getattr(task, field)))
        node = ((task.extra_context or {}).get("dbt_node_config") or {}).get("unique_id")
        words = ["build", *(["--vars", json.dumps(task.vars)] if task.vars else [])]
        if not node:
            words = [_verb(task), *task.add_global_flags(), *task.add_cmd_flags()]
        elif str(getattr(task, "full_refresh", "")).lower() == "true":
            words.append("--full-refresh")
        config, folder = task.profile_config, self._places(task.project_dir)
        words += ["--profile", config.profile_name, "--target", config.target_name]
        with config.ensure_profile() as (profile, secrets):
            environment = {name: str(value) for name, value in {**os.environ, **(task.env or {}), **secrets}.items()}
            if task.install_deps and not Path(folder, "dbt_packages").exists():
                self._compile(Command(["deps"], folder, environment))
            profiles = Path(self._places(profile))
            compiled = self._compile(Command(words, folder, environment), profiles)
        return partial(_of_node, task, compiled, node) if node else partial(_as_children, task, [compiled])

    def _compile(self, command: Command, profiles: Path | None = None) -> Compiled:
        key = jobs.digest([*command, profiles and profiles.read_text()])
        if key not in self._compiled:
            words = [*command.words, *(["--profiles-dir", str(profiles.parent)] if profiles else [])]
            self._compiled[key] = _launch(command._replace(words=words))
        if fault := self._compiled[key].fault:
            raise AgentError(fault)
        return self._compiled[key]

    @cached_property
    def _code(self) -> Path:
        return Path(settings.DAGS_FOLDER).parent

    @cached_property
    def _projects(self) -> str:
        projects = sorted(file.parent for file in self._code.rglob("dbt_project.yml"))
        files = (file for project in projects for file in sorted(project.rglob("*")) if file.is_file())
        return jobs.digest(part for file in files for part in (file.relative_to(self._code), file.read_bytes()))


def _verb(task: Any) -> str:
    return _COSMOS.get(type(task).__name__, "") if type(task).__module__ == "cosmos.operators.local" else ""


def _launch(command: Command) -> Compiled:
    """It goes past the launcher, as one that does not know the plan would run the models."""
    python = Path(shutil.which("dbt") or "/").parent.parent / "dbt-env/bin/python"
    if not python.exists():
        return Compiled(fault="its dbt is not that of airflow_dbt")
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "compiled.json")
        environment = command.environment | {name: os.environ[name] for name in _OURS if name in os.environ}
        try:
            done = subprocess.run(
                [python, "-P", "-m", "lineage_agent.dbt.compiling", answer, *command.words],
                cwd=command.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS_A_COMMAND,
            )
        except subprocess.TimeoutExpired:
            return Compiled(fault=f"dbt did not compile within {_SECONDS_A_COMMAND} s")
        if not answer.exists():
            return Compiled(fault=f"dbt ended with status {done.returncode}")
        compiled: Compiled = load(Compiled, json.loads(answer.read_bytes()))
        return compiled


def _as_children(task: Any, commands: list[Compiled], tables: Tables) -> list[Job]:
    sources = ((dbt_nodes.source_of(compiled), compiled.nodes) for compiled in commands)
    children = (_job(task, source, node, tables, node.name) for source, nodes in sources for node in nodes)
    return [_bare(task), *children]


def _of_node(task: Any, compiled: Compiled, key: str, tables: Tables) -> list[Job]:
    """The node's build is the task's own job, or else its tests are."""
    verb, source = _verb(task), dbt_nodes.source_of(compiled)
    nodes = (node for node in compiled.nodes if node.key == key)
    chosen = (node for node in nodes if verb == "build" or (verb == "test") == (node.kind == "test"))
    found = [_job(task, source, node, tables, node.name if place else None) for place, node in enumerate(chosen)]
    return found or [_bare(task)]


def _job(task: Any, source: Source, node: Node, tables: Tables, child: str | None) -> Job:
    # The stars in dbt's tests only count rows.
    return jobs.of(task, dbt_nodes.trace(source, node, tables), child, with_star=node.kind != "test")


def _bare(task: Any) -> Job:
    return jobs.of(task, Traced([], Lineage(), ""))
