"""Validates events by OpenLineage's specification, and custom facets by the agent's schemas.

The specification's JSON schemas are not in this repository, nor in the client's package. The client's classes are
generated from them, and are always used. With OPENLINEAGE_SPEC naming upstream's `spec` folder, so are the schemas.
"""

import enum
import json
import os
import pkgutil
import types
import typing
from functools import cache
from importlib import import_module
from pathlib import Path

import attrs
from jsonschema import Draft202012Validator
from openlineage.client import generated
from openlineage.client.generated.base import BaseFacet, RunEvent
from referencing import Registry, Resource

import lineage_agent

_STANDARD = "https://openlineage.io/spec/"


def validate(event):
    """Raises on the first fault. Returns the names of the facets that a schema of their own has validated."""
    _built(RunEvent, event)
    if _upstream():
        _against(event["schemaURL"], event)
    validated = set()
    for holder in (event["run"], event["job"], *event["inputs"], *event["outputs"]):
        for place in ("facets", "inputFacets", "outputFacets"):
            validated |= {name for name, facet in holder.get(place, {}).items() if _validate_facet(facet)}
    return validated


def _validate_facet(facet):
    url = facet["_schemaURL"]
    name = url.rpartition("/")[2]
    if url.startswith("urn:lineage-stack:"):
        _against(url, facet)
    elif url.startswith(f"{_STANDARD}facets/"):
        _built(_classes()[name], facet)
        if _upstream():
            # The client may be a version of a facet ahead of the folder, or behind it.
            (file,) = (address for address, schema in _upstream().items() if name in schema["$defs"])
            _against(f"{file}#/$defs/{name}", facet)
    else:
        return False
    return True


@cache
def _upstream():
    if not (folder := os.environ.get("OPENLINEAGE_SPEC")):
        return {}
    return _schemas([Path(folder, "OpenLineage.json"), *Path(folder).glob("facets/*.json")])


def _schemas(paths):
    return {schema["$id"]: schema for path in paths for schema in [json.loads(path.read_text())]}


@cache
def _registry():
    schemas = _schemas(Path(lineage_agent.__file__).parent.glob("schemas/*.json")) | _upstream()
    return Registry().with_resources((url, Resource.from_contents(schema)) for url, schema in schemas.items())


def _against(url, value):
    checker = Draft202012Validator.FORMAT_CHECKER
    Draft202012Validator({"$ref": url}, registry=_registry(), format_checker=checker).validate(value)


@cache
def _classes():
    modules = [
        import_module(f"{generated.__name__}.{found.name}") for found in pkgutil.iter_modules(generated.__path__)
    ]
    return {name: kind for module in modules for name, kind in vars(module).items() if name.endswith("Facet")}


@cache
def _hints(kind):
    # Resolving a class's hints as a whole fails where a field has the name of a type, such as `bytes`.
    return {
        field.name: typing.get_type_hints(type("Field", (), {"__annotations__": {"it": field.type}}), vars(module))[
            "it"
        ]
        for field in attrs.fields(kind)
        for module in [import_module(next(c for c in kind.__mro__ if field.name in c.__annotations__).__module__)]
    }


def _built(kind, value):
    """The value as that type. The classes check required fields and formats, and this checks the types."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return _built(arguments[0], value)
    if origin is list:
        assert isinstance(value, list), value
        return [_built(arguments[0], item) for item in value]
    if origin is dict:
        assert isinstance(value, dict), value
        return {key: _built(arguments[1], item) for key, item in value.items()}
    if attrs.has(kind):
        if issubclass(kind, BaseFacet):
            assert value.keys() >= {"_producer", "_schemaURL"}, value
        given = [field for field in attrs.fields(kind) if field.init and field.name in value]
        return kind(**{field.alias: _built(_hints(kind)[field.name], value[field.name]) for field in given})
    if kind is not typing.Any and issubclass(kind, enum.Enum):
        return kind(value)
    assert kind is typing.Any or type(value) in ((int, float) if kind is float else (kind,)), f"{value!r} is no {kind}"
    return value
