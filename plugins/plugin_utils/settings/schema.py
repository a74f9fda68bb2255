"""Reads the roles' argument specs, and converts what users typed to the types that they declare."""

from __future__ import annotations

import copy
import difflib
import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

COLLECTION = Path(__file__).resolve().parents[3]

Spec = Mapping[str, Any]
Report = Callable[[str], None]

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "n", "0"), False
)
_WANTED = {
    "str": "text, in quotes",
    "path": "a path",
    "int": "a whole number",
    "bool": "true or false",
    "list": "a list",
    "dict": "a mapping of keys to values",
}
_PLACEHOLDERS: dict[str, Any] = {"str": "", "path": "", "int": 0, "bool": False, "list": [], "dict": {}}


@cache
def variables() -> dict[str, Spec]:
    """Every public variable of the collection."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    found: dict[str, Spec] = {}
    for path in sorted(COLLECTION.glob("roles/*/meta/argument_specs.yml")):
        for entry in yaml.load(path.read_text(encoding="utf-8"), loader)["argument_specs"].values():
            found.update(entry["options"])
    return found


def nearest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    return next(iter(difflib.get_close_matches(name, list(known), 1, cutoff)), None)


def shown(value: Any) -> str:
    """A value as an error may print it. Containers can hold secrets, so only their kind is named."""
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return re.sub(r"(?<=//)[^/\s]*@", "***@", json.dumps(value, ensure_ascii=False, default=str))


def boolean(value: Any) -> bool | None:
    return _BOOLEANS.get(str(value).strip().lower())


def convert(name: str, value: Any, spec: Spec, folder: Path, report: Report) -> Any:
    """The value in its declared type. After a fault it is the default, so that later checks still run."""
    kind = spec.get("type", "str")
    if value is None or (value == "" and kind != "raw"):
        if spec.get("required"):
            report(f"{name} is missing. Give it {_WANTED[kind]}.")
        return _fallback(name, spec, folder)
    try:
        value = _cast(value, kind, bool(spec.get("no_log")))
    except ValueError:
        found = f"a {type(value).__name__}" if spec.get("no_log") else shown(value)
        report(f"{name} is {found}. Write {_WANTED[kind]}.")
        return _fallback(name, spec, folder)

    if kind == "list":
        element = {key: spec[key] for key in ("options", "choices", "no_log") if key in spec}
        element |= {"type": spec.get("elements", "raw"), "required": "elements" in spec}
        return [convert(f"{name}[{index}]", item, element, folder, report) for index, item in enumerate(value)]
    if kind == "dict" and "options" in spec:
        return _block(name, value, spec["options"], folder, report)
    if kind == "path":
        return str(folder / Path(value).expanduser())
    if "choices" in spec and value not in spec["choices"]:
        report(f"{name} is {shown(value)}. Write one of: {', '.join(map(str, spec['choices']))}.")
        return _fallback(name, spec, folder)
    if kind == "int" and re.search(r"(^|[._])port$", name) and not 0 < value < 65536:
        report(f"{name} is {value}. Write a port from 1 to 65535.")
    return value


def _fallback(name: str, spec: Spec, folder: Path) -> Any:
    value = copy.deepcopy(spec.get("default"))
    if value is None and spec.get("required"):
        value = copy.copy(_PLACEHOLDERS[spec.get("type", "str")])
    if isinstance(value, dict) and "options" in spec:
        return _block(name, value, spec["options"], folder, lambda _fault: None)
    return value


def _block(name: str, value: Mapping[str, Any], options: Spec, folder: Path, report: Report) -> dict[str, Any]:
    for key in value:
        if key not in options:
            meant = nearest(str(key), options)
            advice = f"Did you mean {meant}?" if meant else f"The keys are: {', '.join(options)}."
            report(f"{name}.{key} is not a setting. {advice}")
    return {key: convert(f"{name}.{key}", value.get(key), spec, folder, report) for key, spec in options.items()}


def _cast(value: Any, kind: str, secret: bool) -> Any:
    if kind == "raw":
        return value
    if kind in ("dict", "list"):
        return _container(value, kind)
    if isinstance(value, dict | list):
        raise ValueError
    if kind == "bool":
        if boolean(value) is None:
            raise ValueError
        return boolean(value)
    if kind == "int":
        return int(str(value))
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError
        # File lookups and Vault blocks end in a newline that is not part of the value.
        return value.rstrip("\r\n")
    # YAML has already changed an unquoted 0123 or 1.10, so such a secret would be a different one.
    if secret or isinstance(value, bool):
        raise ValueError
    return str(value)


def _container(value: Any, kind: str) -> Any:
    if isinstance(value, str):  # from -e, or from an INI inventory
        if value.lstrip().startswith(("{", "[")):
            try:
                value = yaml.safe_load(value)
            except yaml.YAMLError as error:
                raise ValueError from error
        elif kind == "list":
            # A comma before an operator belongs to a requirement such as "pandas>=2,<3".
            value = [item.strip() for item in re.split(r",(?!\s*[<>=!~])(?![^\[]*\])", value)]
    if not isinstance(value, dict if kind == "dict" else list):
        raise ValueError
    return value
