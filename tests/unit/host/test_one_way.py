"""What has one home in module_utils is done nowhere else."""

import ast
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[3] / "plugins/module_utils"


def runs(*programs):
    return lambda node: isinstance(node, ast.Constant) and node.value in programs


def renames(node):
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return False
    # Path.replace takes one argument, and str.replace two.
    of_a_path = len(node.args) == 1 or ast.unparse(node.func.value) == "os"
    return node.func.attr in ("rename", "renames", "move") or (node.func.attr == "replace" and of_a_path)


@pytest.mark.parametrize(
    ("does", "homes"),
    [
        (runs("systemctl", "journalctl"), {"host/systemd.py"}),
        (runs("psql"), {"host/psql.py"}),
        # A retired relay's spool is moved aside, and is no temporary file.
        (renames, {"host/files.py", "lifecycle/retired_relays.py"}),
    ],
    ids=["systemd", "psql", "atomic writes"],
)
def test_only_its_home_does_it(does, homes):
    found = {path for path in SOURCE.rglob("*.py") if any(map(does, ast.walk(ast.parse(path.read_text()))))}
    assert {str(path.relative_to(SOURCE)) for path in found} == homes
