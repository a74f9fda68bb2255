"""Writes docs/reference/variables.md, and each role's README and defaults, from the argument specs."""

import json
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

PAGE = Path(__file__).resolve().parent / "reference" / "variables.md"
ROLES = PAGE.parents[2] / "roles"
GENERATED = "Generated from the argument specs by python docs/generate_variables.py."
HEAD = """\
# Variables

Generated from `roles/*/meta/argument_specs.yml` by `python docs/generate_variables.py`.
[The inventory](inventory.md) has examples, and the keys of a connection.

`a.b` is the key `b` of the mapping `a`, and `a[].b` a key of each item in the list `a`. A `path` is on the
controller, and a relative one starts at the inventory's folder. Keep each `secret` in Vault.
"""
README = """\
# lineage.stack.{role}

<!-- {generated} -->

{about}

```yaml
- hosts: data
  become: true
  roles: [lineage.stack.{role}]
```

[Variables](../../docs/reference/variables.md) explains the notation, and has those of the other roles.
"""


def generated() -> dict[Path, str]:
    sys.path.insert(0, str(ROLES.parent / ".collections"))
    from ansible_collections.lineage.stack.plugins.plugin_utils.inventory import schema

    defaults = schema.defaults()
    found = {ROLES / "_common/defaults/main.yml": _defaults(defaults)}
    page = [HEAD]
    for path in sorted(ROLES.glob("*/meta/argument_specs.yml")):
        role = path.parents[1]
        entries = yaml.safe_load(path.read_text(encoding="utf-8"))["argument_specs"]
        options = {name: spec for entry in entries.values() for name, spec in entry["options"].items()}
        summary = f"{entries['main']['short_description']}."
        table = ["| Variable | Type | Default | Meaning |", "| --- | --- | --- | --- |", *_rows(options), ""]
        page += [f"## {role.name}\n", f"{summary}\n", *table] if options else []
        about = f"{summary} {_text(entries['main'].get('description', ''))}".strip()
        readme = README.format(role=role.name, about=textwrap.fill(about, 120), generated=GENERATED)
        found[role / "README.md"] = "\n".join([readme, *table]) if options else readme
        found[role / "defaults/main.yml"] = _defaults({name: defaults[name] for name in options if name in defaults})
    return found | {PAGE: "\n".join(page)}


def _defaults(values: dict[str, Any]) -> str:
    # Ansible does not record where a boolean came from, and the settings tell a default by its file.
    marked = {name: f"{{{{ {json.dumps(one)} }}}}" if isinstance(one, bool) else one for name, one in values.items()}
    return "".join([f"---\n# {GENERATED}\n", *(f"{name}: {json.dumps(one)}\n" for name, one in marked.items())])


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
    return _text(text)


def _text(text: str) -> str:
    return re.sub(r"C\((.*?)\)", r"`\1`", " ".join(text.split()))


if __name__ == "__main__":
    for target, content in generated().items():
        target.parent.mkdir(exist_ok=True)
        target.write_text(content, encoding="utf-8")
