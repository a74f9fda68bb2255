import ast
from pathlib import Path

from ansible_collections.lineage.stack.plugins.plugin_utils.roles.airflow.processes import RESIDENT

AGENT = Path(__file__).parents[4] / "agent/src/lineage_agent"


def imported(file):
    for node in ast.parse(file.read_text()).body:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("lineage_agent"):
            base = AGENT.joinpath(*node.module.split(".")[1:])
            candidates = [base.with_suffix(".py"), *(base / f"{alias.name}.py" for alias in node.names)]
            yield from filter(Path.exists, candidates)


def test_airflow_restarts_for_everything_that_its_resident_modules_import():
    watched = {AGENT / name for name in RESIDENT}
    needed = {found for file in watched for found in imported(file)}
    assert AGENT / "spool/writer.py" in needed
    assert needed <= watched
