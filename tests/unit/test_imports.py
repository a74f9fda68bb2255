"""No import under plugins/ or library/ runs the wrong way."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[2]
COLLECTION = "ansible_collections.lineage.stack.plugins."
# A part may import itself and the rows above its own. A module belongs to the longest name that fits it.
LAYERS = [
    ["module_utils.host"],
    ["module_utils.releases", "module_utils.verify"],
    ["module_utils.producers"],
    ["module_utils.lifecycle"],
    ["module_utils.ensure"],
    ["modules", "doc_fragments", "plugin_utils.model.producers"],
    ["plugin_utils.inventory"],
    ["plugin_utils.model"],
    ["plugin_utils.registry"],  # it finds the roles by name
    ["plugin_utils.roles"],
    ["plugin_utils"],
    ["action", "callback", "filter", "lookup"],
]
ROW = {part: row for row, parts in enumerate(LAYERS) for part in parts}


def imports():
    """Each module with each name of the collection that it imports."""
    files = {path: path.relative_to(ROOT / "plugins").with_suffix("").parts for path in ROOT.glob("plugins/*/**/*.py")}
    files |= {path: ("modules", path.stem) for path in ROOT.glob("library/*.py")}
    for path, parts in files.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                start = COLLECTION + "".join(f"{part}." for part in parts[: -node.level]) if node.level else ""
                names = [start + ".".join(filter(None, [node.module, alias.name])) for alias in node.names]
            else:
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            ours = (name.removeprefix(COLLECTION) for name in names if name.startswith(COLLECTION))
            yield from ((".".join(parts), name) for name in ours)


def part_of(name):
    fitting = [part for part in ROW if f"{name}.".startswith(f"{part}.")]
    assert fitting, f"{name} is in no layer"
    return max(fitting, key=len)


def test_every_import_leads_to_a_lower_layer():
    crossing = [(source, target) for source, target in imports() if part_of(source) != part_of(target)]
    assert len(crossing) > 100
    assert [pair for pair in crossing if ROW[part_of(pair[0])] <= ROW[part_of(pair[1])]] == []


def test_no_roles_and_no_modules_of_the_model_import_each_other_in_a_circle():
    graph = defaultdict(set)
    for pair in imports():
        source, target = (".".join(name.split(".")[:3]) for name in pair)
        if source != target and part_of(source) in ("plugin_utils.roles", "plugin_utils.model"):
            graph[source].add(target)
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("plugin_utils.roles.gateway") < order.index("plugin_utils.roles.airflow")
