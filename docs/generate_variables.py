"""Writes docs/reference/variables.md and the role stack_defaults from the argument specs."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

PAGE = Path(__file__).resolve().parent / "reference" / "variables.md"
ROLES = PAGE.parents[2] / "roles"
DEFAULTS = ROLES / "stack_defaults" / "defaults" / "main.yml"
HEAD = """\
# Variables

Generated from `roles/*/meta/argument_specs.yml` by `python docs/generate_variables.py`.
[The inventory](inventory.md) has examples, and the keys of a connection.

`a.b` is the key `b` of the mapping `a`, and `a[].b` a key of each item in the list `a`. A `path` is on the
controller, and a relative one starts at the inventory's folder. Keep each `secret` in Vault.
"""


def page() -> str:
    lines = [HEAD]
    for path in sorted(ROLES.glob("*/meta/argument_specs.yml")):
        entries = yaml.safe_load(path.read_text(encoding="utf-8"))["argument_specs"]
        options = {name: spec for entry in entries.values() for name, spec in entry["options"].items()}
        if options:
            about = entries.get("main") or next(iter(entries.values()))
            lines += [f"## {path.parents[1].name}\n", f"{about['short_description']}.\n"]
            lines += ["| Variable | Type | Default | Meaning |", "| --- | --- | --- | --- |", *_rows(options), ""]
    return "\n".join(lines)


def defaults() -> str:
    sys.path.insert(0, str(ROLES.parent / ".collections"))
    from ansible_collections.lineage.stack.plugins.plugin_utils.inventory import schema

    # Ansible does not record where a boolean came from, and the settings tell a default by its file.
    values = {
        name: f"{{{{ {json.dumps(value)} }}}}" if isinstance(value, bool) else value
        for name, value in schema.defaults().items()
    }
    lines = [f"{name}: {json.dumps(value)}\n" for name, value in values.items()]
    return "".join(["---\n# Generated from the argument specs by python docs/generate_variables.py.\n", *lines])


def _rows(options: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, spec in options.items():
        cells = f"`{prefix}{name}`", _type(spec), _default(spec), _meaning(spec)
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
        yield from _rows(spec.get("options", {}), f"{prefix}{name}{'[]' if spec['type'] == 'list' else ''}.")


def _type(spec: dict[str, Any]) -> str:
    kind = f"list of {spec['elements']}" if "elements" in spec else str(spec["type"])
    return f"{kind}, secret" if spec.get("no_log") else kind


def _default(spec: dict[str, Any]) -> str:
    value = spec.get("default")
    if value in (None, {}, []):
        return "required" if spec.get("required") else ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _meaning(spec: dict[str, Any]) -> str:
    text = spec["description"] if isinstance(spec["description"], str) else " ".join(spec["description"])
    if "choices" in spec:
        text += f" {'Any' if spec['type'] == 'list' else 'One'} of C({'), C('.join(map(str, spec['choices']))})."
    return re.sub(r"C\((.*?)\)", r"`\1`", " ".join(text.split()))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
    DEFAULTS.write_text(defaults(), encoding="utf-8")
