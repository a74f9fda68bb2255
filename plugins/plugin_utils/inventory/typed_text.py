"""Reads back what was typed where Ansible's parsers made a number, a date or a boolean of it.

Ansible tags what it loads with its place in a file. A boolean cannot be tagged, so it is found by its key or its list.
"""

import ast
import datetime
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeGuard

import yaml
from ansible._internal._datatag._tags import Origin
from ansible.utils.vars import transform_to_native_types
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from .hosts import UnreadableError
from .unquoted import Unquoted

Place = tuple[int, int]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TEXT = "tag:yaml.org,2002:str"
_REFERENCE = r"""[A-Za-z_]\w*(?:\.\w+|\[\d+\]|\[['"][^'"]*['"]\])*"""
_HANDED_ON = re.compile(rf"\{{\{{\s*({_REFERENCE})\s*(?:\|\s*(?:(?:default|d)\([^{{}}|]*\)|mandatory)\s*)?\}}\}}")
_DEEPEST_REFERENCE = 10


def file_of(value: Any) -> str | None:
    origin = Origin.get_tag(value)
    return origin.path if origin else None


class Sources:
    """The files and the -e arguments of a play, each parsed when first needed."""

    def __init__(self, read_file: Callable[[str], str], extra_vars: Sequence[str]) -> None:
        self._read_file, self._extra_vars = read_file, extra_vars
        self._texts: dict[str, str] = {}
        self._indexes: dict[tuple[str, bool], dict[Place, Node]] = {}

    @cached_property
    def inline(self) -> dict[str, Node]:
        """The variables of -e '{...}'."""
        found: dict[str, Node] = {}
        for text in self._extra_vars:
            if text.startswith("{"):
                found |= _children(_compose(text))
        return found

    def node(self, value: Any, *, is_key: bool = False) -> Node | None:
        """The node that a value came from. For a key, the node of its value."""
        origin = Origin.get_tag(value)
        if not (origin and origin.path and origin.line_num and origin.col_num):
            return None
        if (origin.path, is_key) not in self._indexes:
            root = _compose(self._text(origin.path))
            self._indexes[origin.path, True], self._indexes[origin.path, False] = _index(root)
        return self._indexes[origin.path, is_key].get((origin.line_num, origin.col_num))

    def ini_node(self, name: str, value: Any) -> Node | None:
        """An INI inventory gives only the line. Its values are Python literals, which YAML can take apart too."""
        origin = Origin.get_tag(value)
        if not (origin and origin.path and origin.line_num) or origin.col_num:
            return None
        line = "".join(self._text(origin.path).splitlines()[origin.line_num - 1 : origin.line_num])
        pairs = [line]
        with suppress(ValueError):
            pairs += reversed(shlex.split(line, comments=True))
        texts = (text for key, _, text in (pair.partition("=") for pair in pairs) if key.strip() == name)
        return _compose(next(texts, "").strip())

    def _text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = ""
            with suppress(OSError, UnicodeError, UnreadableError):
                self._texts[path] = self._read_file(path)
        return self._texts[path]


class Reader:
    """One host's variables, as their files have them."""

    def __init__(self, sources: Sources, variables: Mapping[str, Any]) -> None:
        self._sources, self._variables = sources, variables

    def restored(self, name: str, value: Any) -> Any:
        """The evaluated variable in plain Python values, with an Unquoted for each scalar that is not text."""
        return self._restored(value, self._variable(name))

    def _restored(self, value: Any, node: Node | None) -> Any:
        handed_on = self._followed(node)
        if isinstance(value, Mapping):
            children = _children(handed_on if isinstance(handed_on, MappingNode) else self._sources.node(value))
            found = {}
            for key, item in value.items():
                name = _native(key)
                if not isinstance(name, str):
                    name = next((text for text in children if _reads_as(text, name)), name)
                found[name] = self._restored(item, children.get(name) or self._sources.node(key, is_key=True))
            return found
        if isinstance(value, list | tuple):
            own = handed_on if isinstance(handed_on, SequenceNode) else self._sources.node(value)
            items = own.value if isinstance(own, SequenceNode) and len(own.value) == len(value) else [None] * len(value)
            return [self._restored(item, child) for item, child in zip(value, items, strict=True)]
        native = _native(value)
        if isinstance(native, str):
            if isinstance(handed_on, ScalarNode):
                self._check_template(handed_on.value, native, _DEEPEST_REFERENCE)
            return native
        if not isinstance(native, int | float | datetime.date | None):
            return native
        own = self._sources.node(value)
        for candidate in (own, handed_on):
            if _is_bare(candidate) and candidate.value and _reads_as(candidate.value, native):
                return Unquoted(candidate.value, native)
        origin = Origin.get_tag(value)
        parsed_elsewhere = origin and origin.col_num and own is None and not self._sources.inline
        # Of a variable that is set twice, Ansible keeps the first key and the last value.
        overrides_text = isinstance(native, bool) and handed_on is not node and _is_word(handed_on)
        return Unquoted(str(native), native, exact=False) if parsed_elsewhere or overrides_text else native

    def _variable(self, name: str) -> Node | None:
        if name not in self._variables:
            return None
        raw = self._variables[name]
        if isinstance(raw, str):
            return ScalarNode(_TEXT, str(raw), style='"')
        sources = self._sources
        if name in sources.inline and not file_of(raw):
            return sources.inline[name]
        if Origin.get_tag(raw):
            return sources.node(raw) or sources.ini_node(name, raw)
        key = next(key for key in self._variables if key == name)
        return sources.node(key, is_key=True) or sources.ini_node(name, key)

    def _referred(self, reference: str) -> Node | None:
        name, *steps = ("".join(step) for step in re.findall(r"""['"]([^'"]*)['"]|(\w+)""", reference))
        node = self._variable(name)
        for step in steps:
            node = _children(node).get(step)
        return node

    def _followed(self, node: Node | None) -> Node | None:
        """Where "{{ other }}" leads."""
        for _ in range(_DEEPEST_REFERENCE):
            match = isinstance(node, ScalarNode) and node.tag == _TEXT and _HANDED_ON.fullmatch(node.value)
            if not match:
                break
            node = self._referred(match[1])
        return node

    def _check_template(self, template: str, result: str, depth: int) -> None:
        """A template that makes text of a changed value has changed the text."""
        printed = _HANDED_ON.findall(template)
        for expression in re.findall(r"(?s)\{\{(.*?)\}\}", template) if depth and template != result else ():
            for reference in re.findall(_REFERENCE, expression):
                node = self._referred(reference)
                if not isinstance(node, ScalarNode):
                    continue
                self._check_template(node.value, result, depth - 1)
                value = _yaml_value(node.value) if _is_bare(node) else None
                if isinstance(value, str | None) or (isinstance(value, bool) and reference not in printed):
                    continue
                if str(value).lower() != node.value.lower() and str(value) in result:
                    raise UnreadableError(
                        f"it makes text of {reference}, which was not read as typed. Put that in quotes."
                    )


def _native(value: Any) -> Any:
    return transform_to_native_types(value, redact=False)


def _compose(text: str) -> Node | None:
    try:
        node: Node | None = yaml.compose(_native(text), _LOADER)
    except yaml.YAMLError:
        return None
    return node


def _index(root: Node | None) -> tuple[dict[Place, Node], dict[Place, Node]]:
    """Each value by the place of its key, and by its own."""
    by_key: dict[Place, Node] = {}
    by_place, seen = {}, set()
    waiting = [root] if root else []
    while waiting:
        node = waiting.pop()
        if id(node) not in seen:
            seen.add(id(node))
            by_place[_place(node)] = node
            if isinstance(node, MappingNode):
                by_key |= {_place(key): item for key, item in node.value}
                waiting += [item for _, item in node.value]
            elif isinstance(node, SequenceNode):
                waiting += node.value
    return by_key, by_place


def _place(node: Node) -> Place:
    return node.start_mark.line + 1, node.start_mark.column + 1


def _children(node: Node | None) -> dict[str, Node]:
    if isinstance(node, SequenceNode):
        return {str(index): item for index, item in enumerate(node.value)}
    return dict(_pairs(node)) if isinstance(node, MappingNode) else {}


def _pairs(node: MappingNode) -> Iterator[tuple[str, Node]]:
    for key, item in node.value:
        if key.value == "<<":
            for merged in reversed(item.value) if isinstance(item, SequenceNode) else [item]:
                yield from _children(merged).items()
    yield from ((key.value, item) for key, item in node.value if isinstance(key, ScalarNode) and key.value != "<<")


def _is_bare(node: Node | None) -> TypeGuard[ScalarNode]:
    return isinstance(node, ScalarNode) and not node.style


def _is_word(node: Node | None) -> bool:
    return isinstance(node, ScalarNode) and "{" not in node.value and isinstance(_yaml_value(node.value), str)


def _yaml_value(text: str) -> Any:
    try:
        return yaml.load(text, _LOADER)
    except (yaml.YAMLError, ValueError):
        return text


def _reads_as(text: str, value: Any) -> bool:
    readings = [_yaml_value(text)]
    if re.fullmatch(r"[-+.\d][\w.+-]*", text):
        with suppress(ValueError, SyntaxError):
            readings.append(ast.literal_eval(text))
    return any(type(reading) is type(value) and reading == value for reading in readings)
