"""What ansible-doc says of a module is what the module accepts."""

import inspect
import runpy
from pathlib import Path

import pytest
import yaml

from ansible_collections.lineage.stack.plugins.module_utils.host import task

ROOT = Path(__file__).parents[3]
MODULES = sorted(ROOT.glob("library/*.py"))
PUBLIC = (
    "host_status",
    "lineage_question",
    "openlineage_receipts",
    "openlineage_test",
    "openlineage_verify",
    "validate",
)


def documented(module):
    page = yaml.safe_load(module["DOCUMENTATION"])
    options, fragments = page.get("options") or {}, page.get("extends_documentation_fragment", [])
    for name in [fragments] if isinstance(fragments, str) else fragments:
        shared = runpy.run_path(str(ROOT / f"plugins/doc_fragments/{name.rpartition('.')[2]}.py"))
        options = yaml.safe_load(shared["ModuleDocFragment"].DOCUMENTATION)["options"] | options
    return options


def terms(option):
    inner = option.get("suboptions") or option.get("options") or {}
    return {
        "type": option.get("type", "str"),
        "required": option.get("required", False),
        "choices": sorted(option.get("choices", ())),
        "options": {name: terms(value) for name, value in inner.items()},
    } | {key: option.get(key) for key in ("default", "elements")}


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.stem)
def test_a_module_is_documented_as_it_is(path):
    module = runpy.run_path(str(path))
    assert yaml.safe_load(module["DOCUMENTATION"])["module"] == path.stem
    assert module["EXAMPLES"], "ansible-test sanity refuses empty examples. An internal module has a comment."
    options = {name: terms(option) for name, option in documented(module).items()}
    accepted = {name: terms(option) for name, option in module.get("ARGUMENTS", {}).items()}
    if (ROOT / "plugins/action" / path.name).exists():  # it takes options of its own, and fills in others
        options, accepted = ({name: side[name] for name in options.keys() & accepted} for side in (options, accepted))
    assert options == accepted


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.stem)
def test_a_module_has_an_example_or_says_that_it_is_internal(path):
    module = runpy.run_path(str(path))
    page = yaml.safe_load(module["DOCUMENTATION"])
    internal = path.stem not in PUBLIC
    assert page["short_description"].startswith("Internal: ") == internal
    assert ("lineage.stack.internal" in page.get("extends_documentation_fragment", ())) == internal
    assert internal or f"lineage.stack.{path.stem}" in str(yaml.safe_load(module["EXAMPLES"]))


@pytest.mark.parametrize("path", [path for path in MODULES if "__main__" in path.read_text()], ids=lambda p: p.stem)
def test_a_modules_function_takes_exactly_its_options(path, monkeypatch):
    calls = []
    monkeypatch.setattr(task, "execute", lambda spec, work, **_: calls.append((spec, work)))
    runpy.run_path(str(path), run_name="__main__")
    [(spec, work)] = calls
    inspect.signature(work).bind(**spec, check_mode=False)
