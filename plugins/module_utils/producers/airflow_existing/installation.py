"""Finds an Airflow that was already there, without importing it, and refuses one that cannot take the provider."""

from __future__ import annotations

import configparser
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Any

from ...host.files import is_ours
from ...host.task import TaskError
from . import units
from .record import Record
from .units import Unit
from .virtualenv import OLDEST_PROVIDER, PROVIDER, Virtualenv, release

OPTIONS = {
    "virtualenv": {"type": "str", "required": True},
    "home": {"type": "str"},
    "units": {"type": "list", "elements": "str", "required": True},
    "keep_namespace": {"type": "bool"},
    "replace_transport": {"type": "bool"},
}
CANARY = "lineage_canary_existing"
OLDEST_AIRFLOW = "2.9"
_TRUE = ("true", "t", "1")
_TRANSPORT_OPTIONS = ("config_conn_id", "config_path", "transport")
_TRANSPORT_VARIABLES = r"OPENLINEAGE_(URL|CONFIG|_TRANSPORT.*)"


@dataclass
class Config:
    """Airflow's options as one unit sees them, without those that this collection adds."""

    unit: Unit
    given_home: str | None

    @cached_property
    def home(self) -> Path:
        return self._path(self.unit.environment.get("AIRFLOW_HOME") or self.given_home or "~/airflow")

    @cached_property
    def file(self) -> Path:
        return self._path(self.unit.environment.get("AIRFLOW_CONFIG") or f"{self.home}/airflow.cfg")

    @cached_property
    def _parsed(self) -> configparser.ConfigParser:
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            parser.read(self.file, encoding="utf-8")
        except (configparser.Error, UnicodeError):  # its message would quote a line, which may hold a password
            raise TaskError(f"{self.file} does not parse, so Airflow would not start again. Correct it.") from None
        return parser

    def get(self, section: str, option: str) -> str:
        stored = self._parsed.get(section, option, fallback="").replace("%%", "%")
        value = self.unit.environment.get(f"AIRFLOW__{section}__{option}".upper(), stored)
        return Template(value).safe_substitute(self.unit.environment | {"AIRFLOW_HOME": str(self.home)})

    def is_on(self, option: str) -> bool:
        return self.get("openlineage", option).strip().lower() in _TRUE

    def _path(self, text: str) -> Path:
        return Path(self.unit.folder, re.sub(r"^~(?=/|$)", lambda _: self.unit.environment["HOME"], text))

    def dags_folder(self) -> Path | None:
        default = self.get("core", "dags_folder") or f"{self.home}/dags"
        try:
            bundles = json.loads(self.get("dag_processor", "dag_bundle_config_list") or "null")
            if bundles is None:
                return self._path(default)
            local = [bundle for bundle in bundles if bundle["classpath"].endswith(".LocalDagBundle")]
            return self._path(local[0].get("kwargs", {}).get("path") or default) if local else None
        except (ValueError, LookupError, TypeError, AttributeError):
            return None

    def transports(self) -> list[str]:
        """The settings with which the provider already sends somewhere."""
        if self.is_on("disabled") or self.unit.environment.get("OPENLINEAGE_DISABLED", "").lower() in _TRUE:
            return []
        found = [f"[openlineage] {option}" for option in _TRANSPORT_OPTIONS if self.get("openlineage", option)]
        return found + [name for name in self.rival_variables() if name != "OPENLINEAGE_DISABLED"]

    def rival_variables(self) -> list[str]:
        """The client would merge these into its transport, or let them switch it off."""
        pattern = f"{_TRANSPORT_VARIABLES}|OPENLINEAGE_DISABLED"
        return sorted(name for name, value in self.unit.environment.items() if value and re.fullmatch(pattern, name))


class Installation:
    def __init__(self, airflow: dict[str, Any]) -> None:
        self.options = airflow
        self.virtualenv = Virtualenv(Path(airflow["virtualenv"]))
        self.configs = [Config(units.read(name), airflow["home"]) for name in airflow["units"]]
        # The scheduler's view counts, and after it that of a unit whose command does not tell.
        rank = {"scheduler": 0, "standalone": 0, None: 1}
        self.main = min(self.configs, key=lambda config: rank.get(config.unit.service, 2))
        self.may_schedule = self.main.unit.service in rank

    def namespace(self, offered: str) -> str:
        """A job's history is in its namespace, so the one in use stays unless the inventory names another."""
        if not self.options.get("keep_namespace"):
            return offered
        added = units.added_environment()
        theirs = self.main.get("openlineage", "namespace") or self.main.unit.environment.get("OPENLINEAGE_NAMESPACE")
        # Without a name of its own, a provider that already sends uses this one.
        sending = "default" if self.options.get("replace_transport") and self.main.transports() else None
        return added.get("AIRFLOW__OPENLINEAGE__NAMESPACE") or theirs or sending or offered

    def canaries(self) -> list[Path]:
        folders = dict.fromkeys(config.dags_folder() for config in self.configs)
        return [folder / f"{CANARY}.py" for folder in folders if folder]

    def problems(self, record: Record) -> list[str]:
        found = [*self._package_problems(), *(text for c in self.configs for text in self._unit_problems(c, record))]
        found += [
            f"{path} exists, and this collection did not write it. Rename it."
            for path in self.canaries()
            if os.path.lexists(path) and not is_ours(path)
        ]
        moved = record.airflow and Path(record.airflow["virtualenv"]).resolve() != self.virtualenv.path.resolve()
        if moved and any(os.path.exists(package["info"]) for package in record.packages.values()):
            found.append(
                f"Packages were added to {record.airflow['virtualenv']}. Delete that virtualenv, or run once with "
                "airflow_lineage.enabled: false, before airflow_existing_virtualenv changes."
            )
        return list(dict.fromkeys(found))

    def _package_problems(self) -> Iterator[str]:
        where, versions = self.virtualenv.path, self.virtualenv.versions()
        airflow = self.virtualenv.airflow_version()
        if not airflow:
            yield f"{where} has no apache-airflow. Set airflow_existing_virtualenv to the folder with bin/airflow."
        elif release(airflow) < release(OLDEST_AIRFLOW):
            yield f"Airflow {airflow} is too old for the OpenLineage provider. Upgrade it to {OLDEST_AIRFLOW} or newer."
        if release(self.virtualenv.python_version) < (3, 11):
            yield f"{where} has Python {self.virtualenv.python_version}. Rebuild it with Python 3.11 or newer."
        if "openlineage-airflow" in versions:
            yield f"{where} has openlineage-airflow, which the provider replaces and conflicts with. Uninstall it."
        if release(versions.get(PROVIDER, OLDEST_PROVIDER)) < release(OLDEST_PROVIDER):
            yield (
                f"{where} has {PROVIDER} {versions[PROVIDER]}, whose events do not name their DAG run. "
                f"Upgrade it to {OLDEST_PROVIDER} or newer, or uninstall it."
            )

    def _unit_problems(self, config: Config, record: Record) -> Iterator[str]:
        unit, home = config.unit, self.options["home"]
        if is_ours(unit.file):
            yield f"This collection wrote {unit.name}. Keep the host in its Airflow group, or run uninstall.yml first."
        program = Path(*unit.command[:1])
        beside_python = program.name == "airflow" and program.is_absolute() and (program.parent / "python").exists()
        if beside_python and program.parents[1].resolve() != self.virtualenv.path.resolve():
            yield f"{unit.name} runs {program}, outside {self.virtualenv.path}. Correct airflow_existing_virtualenv."
        if home and config.home.resolve() != Path(home).resolve():
            yield f"{unit.name} has AIRFLOW_HOME={config.home}, and airflow_existing_home is {home}. Correct it."
        elif not config.file.is_file():
            yield f"{config.file} does not exist. Set airflow_existing_home to the folder that holds airflow.cfg."
        if not config.dags_folder():
            yield "[dag_processor] dag_bundle_config_list has no LocalDagBundle, which the canary needs. Add one."
        theirs = PROVIDER in self.virtualenv.versions() and PROVIDER not in record.packages
        if theirs and not self.options.get("replace_transport") and (settings := config.transports()):
            yield (
                f"{unit.name} already sends lineage, by {', '.join(settings)}, and that would stop. Add its backend "
                "to airflow_lineage.connection if you still want it, and set airflow_existing_replace_transport: true."
            )
