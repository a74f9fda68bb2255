"""The roles and playbooks ask only for views that exist, and read only keys that those have."""

import inspect
import re
import types
import typing

import yaml

from ansible_collections.lineage.stack.plugins.plugin_utils import registry
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.schema import COLLECTION
from ansible_collections.lineage.stack.plugins.plugin_utils.model.producers import ATTACHED

FILES = [*COLLECTION.glob("playbooks/**/*.yml"), *COLLECTION.glob("roles/*/[tv]*/*")]  # tasks, templates and vars
KEYS = r"((?:\.\w+\b(?!\())*)"
LOOKUP = r"lookup\('lineage.stack.settings', ([\w']+)(?:, '(\w+)')?((?:[^()]|\([^()]*\))*)\)" + KEYS
DEFINITION = r"""(?m)^ *(_\w+): (?:"|>-\s+)\{\{ """


def text_of(path):
    """With a template's short name for a variable written out."""
    text = path.read_text(encoding="utf-8")
    for short, name in re.findall(r"{% set (\w+) = (_\w+) %}", text):
        text = re.sub(r"(?s){[{%].*?[}%]}", lambda code: re.sub(rf"(?<![\w.]){short}\.", f"{name}.", code[0]), text)  # noqa: B023
    return text


TEXT = "\n".join(map(text_of, FILES))


def returned(role, view, inputs):
    """The view's type. A role that is named by a variable is one of the engines."""
    for name in [producer.role for producer in ATTACHED if producer.port_offset] if role[0] == "_" else [role]:
        function = getattr(registry.role(name.strip("'")), view or "settings")
        inspect.signature(function).bind("host", **dict.fromkeys(set(inputs) - {"host"}))
        yield typing.get_type_hints(function)["return"]


def looked_up(role, view, arguments):
    return list(returned(role, view, re.findall(r",\s+(\w+)=", arguments)))


def tasks(node):
    for task in node if isinstance(node, list) else ():
        yield task
        for key in ("tasks", "block", "rescue", "always"):
            yield from tasks(task.get(key))


def variables():
    """By the name of a variable that holds a view, its types, and the keys that lead from them to its value."""
    found = {name: (looked_up(*call), keys) for name, *call, keys in re.findall(DEFINITION + LOOKUP + " }}", TEXT)}
    for path in (path for path in FILES if path.suffix == ".yml"):
        for task in tasks(yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)):
            if (call := task.get("lineage.stack.settings")) and "register" in task:
                kinds = list(returned(call["role"], call.get("view"), call.get("inputs", {})))
                found[f"{task['register']}.value"] = kinds, ""
    return found | {
        name: found[other] for name, other in re.findall(DEFINITION + r"(\w+\.value) }}", TEXT) if other in found
    }


def reads():
    """Each type with a chain of keys that is read from it."""
    for *call, keys in re.findall(LOOKUP, TEXT):
        yield from ((kind, keys) for kind in looked_up(*call))
    for name, (kinds, first) in variables().items():
        for keys in re.findall(rf"(?<![\w.]){re.escape(name)}\b{KEYS}", TEXT):
            yield from ((kind, first + keys) for kind in kinds)


def unknown(kind, keys):
    for key in keys.split(".")[1:]:
        kind = typing.get_args(kind)[0] if isinstance(kind, types.UnionType) else kind
        if not typing.is_typeddict(kind):
            break
        if key not in typing.get_type_hints(kind):
            return f"{kind.__module__}.{kind.__name__} has no {key}"
        kind = typing.get_type_hints(kind)[key]
    return None


def test_every_view_takes_its_inputs_and_has_the_keys_that_are_read():
    assert len(re.findall(LOOKUP, TEXT)) == TEXT.count("lookup('lineage.stack.settings'") > 40
    found = list(reads())
    assert len(found) > 300
    assert {unknown(*read) for read in found} == {None}
