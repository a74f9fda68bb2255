"""Reads the roles' argument specs, and converts what users typed to the types that they declare."""

from __future__ import annotations

import copy
import datetime
import difflib
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils.host.masking import mask_text
from ..model.producers import PRODUCERS
from . import unquoted
from .unquoted import Unquoted

if TYPE_CHECKING:
    from .hosts import Host

COLLECTION = Path(__file__).resolve().parents[3]
# Other people's roles use every other prefix too, such as backup_, redis_ and tls_.
OWN_PREFIXES = ("airflow_", "marquez_", "openlineage_", "lineage_", "stack_", *(p.variable for p in PRODUCERS))
TIME_OF_DAY = r"([01]?\d|2[0-3]):[0-5]\d"

Spec = Mapping[str, Any]
Block = Mapping[str, Any]  # a variable's value, whose keys and types its spec has fixed
Report = Callable[[str], None]

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "t", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "f", "n", "0"), False
)
_WANTED = {
    "str": "text, in quotes",
    "path": "a path",
    "int": "a whole number",
    "bool": "true or false",
    "list": "a list",
    "dict": "a mapping of keys to values",
    "raw": "a value",
}
_KINDS = {str: "text", bool: "true or false", int: "a number", float: "a number", dict: "a mapping", list: "a list"}
_PLACEHOLDERS: dict[str, Any] = {"str": "", "path": "", "int": 0, "bool": False, "list": [], "dict": {}}

# Values of free form that end as text, or are converted by a spec of their own. Every other one ends as JSON.
_KEPT_AS_TYPED = re.compile(
    r"(airflow_(config|env|variables|unit_overrides)|postgresql_(config|databases)|gateway_(producers|readers)"
    r"|openlineage_connections)\b.*|.*(\.(connection|overrides|roles|checksum|headers)|_percent)(\[\d+\])?"
)
_UNKNOWN_TEXT = "is not text, and what was typed cannot be read back: YAML reads 1.10 as 1.1. Write it in quotes."


class _MisfitError(ValueError):
    """A value that is wrong in a way of its own. The text goes on from the variable's name."""


@cache
def _entry_points() -> dict[str, Spec]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    paths = sorted(COLLECTION.glob("roles/*/meta/argument_specs.yml"))
    return {path.parts[-3]: yaml.load(path.read_text(encoding="utf-8"), loader)["argument_specs"] for path in paths}


@cache
def variables() -> dict[str, Spec]:
    """Every public variable of the collection."""
    entries = (entry for role in _entry_points().values() for entry in role.values())
    return {name: spec for entry in entries for name, spec in entry["options"].items()}


def variables_of(role: str) -> list[str]:
    """Those that Ansible checks as the role starts."""
    return list(_entry_points().get(role, {}).get("main", {}).get("options", {}))


@cache
def defaults() -> dict[str, Any]:
    """The defaults that a template may refer to."""
    found = {name: _default(spec) for name, spec in variables().items() if "default" in spec}
    return {name: value for name, value in found.items() if value not in ([], {}) or name.startswith(OWN_PREFIXES)}


def _default(spec: Spec) -> Any:
    if spec["default"] == {} and "options" in spec:
        return {key: _default(option) for key, option in spec["options"].items() if "default" in option}
    return spec["default"]


def nearest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    return next(iter(difflib.get_close_matches(name, list(known), 1, cutoff)), None)


def shown(value: Any) -> str:
    """A value as an error may print it: without a URL's login and query, and of a container only its kind."""
    if isinstance(value, Unquoted):
        return str(value)
    if isinstance(value, str):
        if "{" in value:
            return "text in braces"
        # A value that is refused may be any broken form of a URL, which the rule for secrets does not take for one.
        login, _, rest = value.rpartition("@")
        if ":" in login:
            value = "".join(re.findall(r"^[^:]*://", login)) + f"***@{rest}"
        value = mask_text(re.sub(r"(?s)\?.*=.*", "?***", value))
    elif not isinstance(value, int | float | None):
        return _kind_of(value)
    return json.dumps(value, ensure_ascii=False)


def _kind_of(value: Any) -> str:
    value = unquoted.parsed(value)
    return _KINDS.get(type(value), "a date" if isinstance(value, datetime.date) else "binary data or a set")


def boolean(value: Any) -> bool | None:
    return _BOOLEANS.get(str(value).strip().lower())


def convert(name: str, value: Any, spec: Spec, folder: Path, report: Report) -> Any:
    """The value in its declared type. After a fault it is the default, so that later checks still run."""
    kind = spec.get("type", "str")
    is_null = (value.value if isinstance(value, Unquoted) else value) is None
    if is_null or (value == "" and kind != "raw"):
        if spec.get("required"):
            report(f"{name} is missing. Give it {_WANTED[kind]}.")
        return _fallback(name, spec, folder)
    try:
        value = _cast(name, value, kind, spec, report)
    except _MisfitError as error:
        report(f"{name} {error}")
        return _fallback(name, spec, folder)
    except ValueError:
        # Text in a container's place is often that container, mistyped, with its secrets.
        hidden = spec.get("no_log") or (kind in ("dict", "list") and type(value) is str)
        keys = f" The keys are: {', '.join(spec['options'])}." if "options" in spec else ""
        report(f"{name} is {_kind_of(value) if hidden else shown(value)}. Write {_WANTED[kind]}.{keys}")
        return _fallback(name, spec, folder)

    if kind == "list":
        element = {key: spec[key] for key in ("options", "choices", "no_log") if key in spec}
        element |= {"type": spec.get("elements", "raw"), "required": "elements" in spec}
        return [convert(f"{name}[{index}]", item, element, folder, report) for index, item in enumerate(value)]
    if kind == "dict" and "options" in spec:
        return _block(name, value, spec["options"], folder, report)
    if kind == "path":
        return str(folder / os.path.expanduser(value))
    if "choices" in spec and isinstance(value, str):
        value = next((choice for choice in spec["choices"] if str(choice).lower() == value.strip().lower()), value)
    if "choices" in spec and value not in spec["choices"]:
        report(f"{name} is {shown(value)}. Write one of: {', '.join(map(str, spec['choices']))}.")
        return _fallback(name, spec, folder)
    if kind == "int" and re.search(r"(^|[._])port$", name) and not 0 < value < 65536:
        report(f"{name} is {value}. Write a port from 1 to 65535.")
        return _fallback(name, spec, folder)
    return value


def check_for_roles(name: str, value: Any, spec: Spec, report: Report) -> None:
    """Ansible checks a role's variables again as the role starts, when other roles have already changed the host."""
    validator = ArgumentSpecValidator({"it": copy.deepcopy(spec)})  # it writes into the spec's defaults
    if not validator.validate({"it": value}, validate_role_argument_spec=True).error_messages:
        return
    wanted = _WANTED[spec.get("type", "str")]
    if value is None or value == "":
        report(f"{name} is empty. Remove it, or write {wanted}.")
    elif isinstance(value, dict) and "options" in spec:
        for key, item in value.items():
            check_for_roles(f"{name}.{key}", item, spec["options"][key], report)
    elif isinstance(value, list) and "options" in spec:
        for index, item in enumerate(value):
            check_for_roles(f"{name}[{index}]", item, {"type": "dict", "options": spec["options"]}, report)
    elif isinstance(value, str) and spec.get("type") in ("dict", "list"):
        report(f"{name} is text that Ansible does not read as {wanted}. Write it in a YAML file, or give -e JSON.")
    elif "choices" in spec:
        report(f"{name} is {shown(value)}. Write exactly one of: {', '.join(map(str, spec['choices']))}.")
    else:
        report(f"{name} holds a date or a line break that Ansible refuses here. Write it in quotes, on one line.")


def _fallback(name: str, spec: Spec, folder: Path) -> Any:
    value = copy.deepcopy(spec.get("default"))
    if value is None and spec.get("required"):
        value = copy.copy(_PLACEHOLDERS.get(spec.get("type", "str")))
    if isinstance(value, dict) and "options" in spec:
        return _block(name, value, spec["options"], folder, lambda _fault: None)
    return value


def _block(name: str, value: Mapping[str, Any], options: Spec, folder: Path, report: Report) -> dict[str, Any]:
    for key in value:
        if key not in options:
            # Without a space after its colon, {password:abc} is one key.
            typed = re.sub(r"(?s)(?<=[:=]).+", "***", key)
            meant = nearest(typed.lower(), options)
            advice = f"Did you mean {meant}?" if meant else f"The keys are: {', '.join(options)}."
            report(f"{name}.{typed} is not a setting. {advice}")
    return {key: convert(f"{name}.{key}", value.get(key), spec, folder, report) for key, spec in options.items()}


def _cast(name: str, value: Any, kind: str, spec: Spec, report: Report) -> Any:
    if kind in ("dict", "list"):
        value = _container(value, kind)
        if "options" in spec and kind == "dict":
            return {str(key): item for key, item in value.items()}
        if "elements" in spec:
            return value
    if kind in ("raw", "dict", "list"):
        value = _plain(value, keep_null=name == "airflow_env")
        return value if _KEPT_AS_TYPED.fullmatch(name) else _for_json(name, value, report)
    if not isinstance(value, str | int | float | datetime.date):
        raise ValueError
    if kind == "bool":
        if boolean(value) is None:
            raise ValueError
        return boolean(value)
    if kind == "int":
        return int(str(value).removesuffix(".0"))
    # Whoever writes backup_copy_to: no, or url: false, means "none" and not that word.
    if isinstance(unquoted.parsed(value), bool) and ("." not in name or str(value).lower() in ("true", "false")):
        raise ValueError
    if spec.get("no_log") and not isinstance(value, str):
        raise ValueError
    if isinstance(value, float):
        meaning = re.sub(r"C\((.*?)\)", r"\1", spec.get("description", "text."))
        raise _MisfitError(
            f"is the number {value}, and YAML reads an unquoted 3.10 as 3.1. Write, in quotes: {meaning}"
        )
    if unquoted.may_have_changed(value):
        raise _MisfitError(_UNKNOWN_TEXT)
    # File lookups and Vault blocks end in a newline that is not part of the value.
    text = _text(str(value)).rstrip("\r\n")
    if kind == "path" and ("\n" in text or not _fits_a_path(text)):
        raise _MisfitError("is too long for a path, or has several lines. Give the file's name, not its text.")
    return text


def _fits_a_path(text: str) -> bool:
    return len(text) <= 1000 and all(len(part.encode()) <= 255 for part in text.split("/"))


def _text(value: str) -> str:
    if re.search("[\0\ud800-\udfff]", value):
        raise _MisfitError("holds a NUL character, or bytes that are not UTF-8. Save the file as UTF-8.")
    return value


def _plain(value: Any, keep_null: bool = False) -> Any:
    """A value of free form, as JSON can hold it."""
    if isinstance(value, Unquoted):
        return None if value.value is None and not keep_null else value
    if isinstance(value, dict):
        if any(key is None or isinstance(key, bool) for key in value):
            raise _MisfitError("has a key such as on, no or null, which YAML does not read as text. Put it in quotes.")
        return {_text(str(key)): _plain(item, keep_null) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, str):
        # One line is a token or a password. Several are a document, whose last newline can matter.
        line = _text(value).rstrip("\r\n")
        return value if "\n" in line else line
    if isinstance(value, int | float | None):
        return value
    raise _MisfitError("holds binary data or a set. Write text, numbers, lists and mappings.")


def _container(value: Any, kind: str) -> Any:
    if isinstance(value, Unquoted):
        raise ValueError
    if isinstance(value, str):  # from -e, or from an INI inventory
        if value.lstrip().startswith(("{", "[")):
            try:
                value = unquoted.load(value)
            except (yaml.YAMLError, RecursionError, ValueError) as error:
                raise _MisfitError("is text that does not parse as JSON. Check its quotes and brackets.") from error
        elif kind == "list":
            # A comma before an operator belongs to a requirement such as "pandas>=2,<3".
            value = [item.strip() for item in re.split(r",(?!\s*[<>=!~])(?![^\[]*\])", value)]
    if not isinstance(value, dict if kind == "dict" else list):
        raise ValueError
    return value


def as_typed(host: Host, where: str, value: Any) -> str:
    """A scalar where only text can go."""
    if unquoted.may_have_changed(value):
        host.fault(f"{where} {_UNKNOWN_TEXT}")
    return "" if value is None else str(value)


def setting_text(host: Host, where: str, value: Any) -> str:
    """A scalar for a program that knows only true and false, and would read yes as false."""
    if isinstance(unquoted.parsed(value), bool):
        return json.dumps(unambiguous(host, where, value))
    return as_typed(host, where, value)


def variable_text(host: Host, where: str, value: Any) -> str:
    """An Airflow variable as it is stored: a scalar as typed, anything else as JSON."""
    is_json = isinstance(value, dict | list | bool | None) or (isinstance(value, Unquoted) and value.is_plain)
    if is_json and not unquoted.may_have_changed(value):
        return json.dumps(unambiguous(host, where, value))
    return as_typed(host, where, value)


def unambiguous(host: Host, where: str, value: Any) -> Any:
    """A value for JSON. There 0123 or NO could be meant as text or as what YAML reads, so they are refused."""
    return _for_json(where, value, host.fault)


def _for_json(where: str, value: Any, report: Report) -> Any:
    if isinstance(value, dict):
        return {key: _for_json(f"{where}.{key}", item, report) for key, item in value.items()}
    if isinstance(value, list):
        return [_for_json(f"{where}[{index}]", item, report) for index, item in enumerate(value)]
    if not isinstance(value, Unquoted):
        return value
    if isinstance(value.value, datetime.date):
        return str(value)
    if not value.exact:
        report(f"{where} {_UNKNOWN_TEXT}")
    elif not value.is_plain:
        # The value is not shown, since any of these may be a secret.
        plainly = "true or false" if isinstance(value.value, bool) else "the number in its shortest decimal form"
        report(f"{where} is unquoted, and YAML would change it. Put it in quotes if it is text, or write {plainly}.")
    return value.value
