"""Prints the options of the Airflow that this Python has installed. `make lock` keeps that beside each lock."""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

_READ = re.compile(r"""conf\.get(\w*)\(\s*(?:section=)?["']([\w.]+)["'],\s*(?:key=)?["'](\w+)["']""")
_TYPES = {"boolean": "boolean", "integer": "number", "int": "number", "float": "number", "json": "json"}
_GETTERS = {"boolean": "boolean", "int": "number", "float": "number", "json": "json", "list": "string"}


def table() -> dict[str, Any]:
    """`options` gives the form of each `section.option`: boolean, number, json or string."""
    import airflow
    from airflow.configuration import conf
    from airflow.providers_manager import ProvidersManager

    ProvidersManager().initialize_providers_configuration()
    options, sensitive = {}, {".".join(key) for key in conf.sensitive_config_values}
    described = [conf.configuration_description, *(config for _, config in ProvidersManager().provider_configs)]
    for section, block in (item for sections in described for item in sections.items()):
        for option, about in block["options"].items():
            is_json = _is_json(about.get("default")) or _is_json(about.get("example"))
            options[f"{section}.{option}"] = "json" if is_json else _TYPES.get(about.get("type"), "string")
            if about.get("sensitive"):
                sensitive.add(f"{section}.{option}")
    # Some options are read but not declared, and many a boolean or JSON is declared as a string.
    for path in sorted(Path(airflow.__file__).parent.rglob("*.py")):
        for getter, section, option in _READ.findall(path.read_text(encoding="utf-8")):
            name = f"{section}.{option}".lower()
            if options.setdefault(name, "string") == "string":
                options[name] = _GETTERS.get(getter, "string")
    renamed = {".".join(new): ".".join(old[:2]) for new, old in conf.deprecated_options.items()}
    for new, (old, _) in conf.deprecated_sections.items():
        renamed |= {name: old + name[len(new) :] for name in options if name.startswith(f"{new}.")}
    return {
        "options": {old: options.get(new, "string") for new, old in renamed.items()} | options,
        "renamed": {old: new for new, old in renamed.items()},
        "sensitive": sorted(sensitive | {old for new, old in renamed.items() if new in sensitive}),
    }


def _is_json(text: Any) -> bool:
    # Defaults double their braces, for str.format.
    return isinstance(text, str) and bool(re.match(r"""\s*(\[\s*[\[{"\]]|\{\{?\s*["'}])""", text))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, redirect_stdout(sys.stderr):
        os.environ["AIRFLOW_HOME"] = home
        found = table()
    print(json.dumps(found, indent=1, sort_keys=True))
