"""The inventory as typed values for each host, and the faults found in it."""

from __future__ import annotations

import re
import ssl
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from . import schema, unquoted
from .addresses import is_host
from .topology import Topology

_INVENTORY_FOLDERS = ("inventories", "inventory", "environments")
_UNSET = object()
_MAY_HOLD_TEMPLATES = (
    "airflow_config",
    "airflow_env",
    "airflow_variables",
    "airflow_connections",
    "lineage_verify_dags",
)
_JINJA_ERROR = re.compile("undefined|template|filter", re.IGNORECASE)
_AIRFLOW_TEMPLATE = (
    "\n  Ansible evaluates every {{ }} itself. If this one is meant for Airflow, write !unsafe before the value: "
    'name: !unsafe "{{ ti.dag_id }}".'
)
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----", re.DOTALL)


class UnreadableError(Exception):
    """A variable whose template or Vault block cannot be evaluated."""


class Host:
    """One host. ``host["airflow_port"]`` is that variable, typed and with its default."""

    def __init__(self, stack: Stack, name: str, raw: Mapping[str, Any]) -> None:
        self.stack = stack
        self.name = name
        self.raw = raw
        self._values: dict[str, Any] = {}

    def __getitem__(self, variable: str) -> Any:
        if variable not in self._values:
            spec, value = schema.variables()[variable], self._given(variable, _UNSET)
            if not self.is_set(variable) and self.stack.installed.get(variable):
                spec = {**spec, "default": self.stack.installed[variable]}
            faults: list[str] = []
            typed = schema.convert(variable, None if value is _UNSET else value, spec, self.folder, faults.append)
            if value is not _UNSET and not faults:
                schema.check_for_roles(variable, unquoted.parsed(value), spec, faults.append)
            for fault in faults:
                self.fault(fault)
            self._values[variable] = typed
        return self._values[variable]

    def is_set(self, variable: str) -> bool:
        """Whether the inventory, the play or -e gives the variable a value that is not empty."""
        return unquoted.parsed(self._given(variable)) not in (None, "", [], {})

    def _given(self, variable: str, default: Any = None) -> Any:
        try:
            return self.raw.get(variable, default)
        except UnreadableError as error:
            advice = _AIRFLOW_TEMPLATE if variable in _MAY_HOLD_TEMPLATES and _JINJA_ERROR.search(str(error)) else ""
            self.fault(f"{variable} cannot be read: {error}{advice}")
            return default

    def convert(self, name: str, value: Any, spec: schema.Spec) -> Any:
        return schema.convert(name, value, spec, self.folder, self.fault)

    def is_in(self, group: str) -> bool:
        return self.name in self.stack.groups.get(group, ())

    def fault(self, message: str) -> None:
        self.stack.fault(message, self.name)

    def require(self, name: str, value: str, pattern: str, advice: str) -> str:
        if not re.fullmatch(pattern, value):
            self.fault(f"{name} is {schema.shown(value)}. {advice}")
        return value

    def positive(self, variable: str) -> Any:
        value = self[variable]
        if value is not None and value < 1:
            self.fault(f"{variable} is {value}. Write 1 or more.")
            return 1
        return value

    def within(self, variable: str, low: int, high: int) -> int:
        if not low <= self[variable] <= high:
            self.fault(f"{variable} is {self[variable]}. Write {low} to {high}.")
        return int(self[variable])

    def times_of_day(self, name: str, value: str) -> list[str]:
        advice = 'Write times of day in quotes, such as "02:30" or "02:30 14:30".'
        return self.require(name, value, rf"{schema.TIME_OF_DAY}( +{schema.TIME_OF_DAY})*", advice).split()

    def host_path(self, name: str, value: str) -> str:
        """A path on the host. Units and container mounts have no way to quote the characters refused here."""
        pattern = r"(/(?!\.\.?(/|$))[^/:,\\\"'\x00-\x1f]+)+/?"
        advice = "Write an absolute path with no colon, comma, quote or backslash."
        return self.require(name, value, pattern, advice).rstrip("/")

    def hostname(self, name: str, value: str) -> str:
        value = value.strip("[]")
        if not is_host(value):
            self.fault(f"{name} is {schema.shown(value)}. Write a bare name or address, with no scheme, port or path.")
        return value

    def read(self, name: str, path: str) -> str:
        try:
            return self.stack.read_file(path)
        except (OSError, UnicodeError, UnreadableError):
            self.fault(f"{name} names {path}, which is missing or cannot be read as text.")
            return ""

    def certificates(self, name: str, path: str | None) -> str | None:
        """The certificates in a PEM file, without anything else that it holds."""
        if not path:
            return None
        try:
            pem = _certificates_in(self.stack.read_file(path))
        except UnicodeError:  # such as DER
            pem = ""
        except (OSError, UnreadableError):
            return self.read(name, path)
        if not pem:
            self.fault(f"{name} names {path}, which holds no certificate. Give a PEM file (BEGIN CERTIFICATE).")
        return pem

    @cached_property
    def folder(self) -> Path:
        return Path(self.raw.get("inventory_dir") or Path.cwd())

    @cached_property
    def address(self) -> str:
        given = self["stack_address"] or self._given("ansible_host") or self.name
        return self.hostname("stack_address (by default ansible_host)", str(given))

    @cached_property
    def environment(self) -> str:
        name = self["stack_environment"]
        if name:
            advice = "Use up to 40 letters, digits, dots, hyphens and underscores."
            return self.require("stack_environment", name, r"[A-Za-z0-9][A-Za-z0-9_.-]{0,39}", advice)
        # Only a name inside the project is the same in every clone.
        if self.folder.parent.name in _INVENTORY_FOLDERS:
            return slug(self.folder.name)
        stem = Path(self.raw.get("inventory_file") or "hosts").stem
        return slug(stem) if self.folder.name in _INVENTORY_FOLDERS and stem != "hosts" else "default"


class Stack:
    """A whole inventory. Hosts are read when first asked for, so that one host's settings stay cheap."""

    def __init__(
        self,
        groups: Mapping[str, Sequence[str]],
        variables_of: Callable[[str], Mapping[str, Any]],
        read_file: Callable[[str], str] = lambda path: Path(path).read_text(encoding="utf-8-sig"),
        installed: Mapping[str, Any] | None = None,
        worker_slots: int | None = None,
    ) -> None:
        self.groups = groups
        self.installed = installed or {}  # what the hosts already run, by variable, in place of the defaults
        self._worker_slots = worker_slots
        self.read_file = cache(read_file)
        self.warnings: dict[str, None] = {}
        self._variables_of = variables_of
        self._hosts: dict[str, Host] = {}
        self._faults: dict[str, dict[str, None]] = {}

    def host(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(self, name, self._variables_of(name))
        return self._hosts[name]

    def members(self) -> Iterator[Host]:
        return map(self.host, self.topology.members)

    def group(self, name: str) -> list[str]:
        return list(self.groups.get(name, ()))

    @cached_property
    def topology(self) -> Topology:
        return Topology(self)

    @cached_property
    def worker_slots(self) -> int:
        """Of all Celery workers. The validation passes it on, so that later tasks need not read each worker."""
        if self._worker_slots is not None:
            return self._worker_slots
        return sum(self.host(name).positive("airflow_worker_concurrency") for name in self.topology.workers)

    def fault(self, message: str, host: str | None = None) -> None:
        hosts = self._faults.setdefault(message, {})
        if host:
            hosts[host] = None

    def warn(self, message: str) -> None:
        self.warnings[message] = None

    def faults(self) -> list[str]:
        """Each fault once, however many hosts share it."""
        lines = []
        for message, hosts in self._faults.items():
            more = f" and {len(hosts) - 3} more" if len(hosts) > 3 else ""
            lines.append(f"{message} (on {', '.join(list(hosts)[:3])}{more})" if hosts else message)
        return lines


@cache
def _certificates_in(text: str) -> str:
    pem = "".join(f"{block}\n" for block in _CERTIFICATE.findall(text.replace("\r\n", "\n")))
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError, TypeError):
        return ""
    return pem


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "_", text)
