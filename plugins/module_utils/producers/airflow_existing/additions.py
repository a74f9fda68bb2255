"""The files that switch lineage on. None of the owner's files is edited: the units get a drop-in each."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from ...host import files, paths
from ...host.task import TaskError
from .installation import Config, Installation
from .session import SPOOL_GROUP
from .units import ENVIRONMENT_FILE

DROP_IN = "zz-lineage-stack.conf"
HEADER = f"{files.MARK}. Set airflow_lineage.\n"
_REPLACED_BY_POLICY = ("disable_source_code", "disabled_for_operators")
_OVERTIME_MARGIN = 30
_LISTS = ("extractors", "custom_run_facets", "disabled_for_operators")


def variables(airflow: Installation, options: dict[str, str]) -> dict[str, str]:
    """The owner's lists are kept, and their own timeout. Empty values outrank their sources of a transport."""
    found = {"disabled": "False", "config_conn_id": "", "transport": "", **options}
    if "namespace" in found:
        found["namespace"] = airflow.namespace(found["namespace"])
    config, provider = airflow.main, airflow.virtualenv.site / "airflow/providers/openlineage"
    policy = json.loads(found.pop("emission_policy", "[]"))
    # A provider that has emission_policy warns in every task's log about the options that it replaces.
    if policy and ((provider / "utils/emission_policy.py").exists() or not provider.exists()):
        found = {name: value for name, value in found.items() if name not in _REPLACED_BY_POLICY}
        try:
            found["emission_policy"] = json.dumps(
                policy + json.loads(config.get("openlineage", "emission_policy") or "[]")
            )
        except (ValueError, TypeError):
            raise TaskError(
                f"[openlineage] emission_policy of {config.unit.name} is no JSON list. Correct it."
            ) from None
    for option in set(_LISTS) & set(found):
        items = (item.strip() for item in f"{config.get('openlineage', option)};{found[option]}".split(";"))
        found[option] = ";".join(dict.fromkeys(filter(None, items)))
    # Airflow writes the default of 10 into a new airflow.cfg.
    if (theirs := config.get("openlineage", "execution_timeout")).isdigit():
        found["execution_timeout"] = str(max(int(theirs), int(found["execution_timeout"])))
    named = {f"AIRFLOW__OPENLINEAGE__{option.upper()}": value for option, value in found.items()}
    if "execution_timeout" in found:
        # Airflow kills a task that has ended after this long, even while it makes its last event.
        own, least = config.get("core", "task_success_overtime"), int(found["execution_timeout"]) + _OVERTIME_MARGIN
        named["AIRFLOW__CORE__TASK_SUCCESS_OVERTIME"] = str(max(int(own) if own.isdigit() else 0, least))
    return named


def environment_file(values: dict[str, str]) -> str:
    escaped = {name: re.sub(r'(["\\$`])', r"\\\1", value) for name, value in values.items()}
    return HEADER + "".join(f'{name}="{value}"\n' for name, value in escaped.items())


def settings(airflow: Installation, provider: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        *provider["files"],
        {"path": ENVIRONMENT_FILE, "content": environment_file(variables(airflow, provider["options"]))},
        # Unlike PYTHONPATH, this replaces nothing of the owner's, and survives the sudo of run_as_user.
        {"path": f"{airflow.virtualenv.site}/lineage-stack.pth", "content": f"{HEADER}{paths.AGENT_SOURCE}\n"},
    ]


def drop_in(config: Config, provider: dict[str, Any]) -> dict[str, Any]:
    # A file outranks Environment=, and the last file outranks the others. With "-", Airflow starts without it too.
    lines = ["[Service]", f"EnvironmentFile=-{ENVIRONMENT_FILE}", f"SupplementaryGroups={SPOOL_GROUP}"]
    if rivals := config.rival_variables():
        lines.append(f"UnsetEnvironment={' '.join(rivals)}")
    if config.unit.read_only:  # on any other unit this setting would bring a mount namespace with it
        folders = [*(f"{paths.SPOOLS}/{name}" for name in provider["spools"]), str(paths.RUN_NOTES)]
        folders += [os.path.dirname(provider["event_file"])] if provider["event_file"] else []
        lines += [f'ReadWritePaths="-{folder.replace("%", "%%")}"' for folder in folders]
    return {"path": drop_in_path(config.unit.name), "content": HEADER + "\n".join(lines) + "\n"}


def drop_in_path(unit: str) -> str:
    return f"{paths.UNITS}/{unit}.d/{DROP_IN}"


def units_of(names: list[str]) -> list[str]:
    return [path.split("/")[-2].removesuffix(".d") for path in names if path.endswith(f"/{DROP_IN}")]
