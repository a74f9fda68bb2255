"""nginx in front of Marquez and Airflow."""

import re
from typing import TypedDict

from ....module_utils.host import paths
from ...inventory.hosts import Host
from ...model import connections, lineage, secrets
from ...model.role import Document, Needs, Port, Role
from . import guard as guard
from . import site_certificate

NAME = "lineage-gateway"  # of nginx's unit, account and folders
_UNIT = f"{NAME}.service"
_NAME = r"[A-Za-z0-9][A-Za-z0-9_.@-]*"
_NAME_ADVICE = "Use letters, digits, dots, hyphens, underscores and @."
_SECRET = {"type": "str", "no_log": True, "required": True}
_LIMITED = {
    "type": "dict",
    "options": {
        "token": {"type": "raw", "no_log": True, "required": True},
        "namespaces": {"type": "list", "elements": "str", "required": True},
    },
}


class Settings(TypedDict):
    marquez: Document | None
    airflow: Document | None
    intake: Document | None
    own_certificate: str | None
    certificate: str | None
    login: bool


class Access(TypedDict):
    producers: list[dict[str, str]]
    readers: dict[str, str | None]
    guards: list[Document]


def fronts_marquez(host: Host) -> bool:
    stack = host.stack
    if host.name not in stack.topology.marquez:
        return False
    others = (stack.host(name) for name in stack.topology.members if name not in stack.topology.marquez)
    remote = any(c["through_gateway"] for other in others for c in lineage.used(other))
    admitted = host["gateway_producers"] or host["gateway_readers"] or guard.groups(host)
    return _enabled(host, remote or bool(admitted), "Marquez")


def fronts_airflow(host: Host) -> bool:
    topology = host.stack.topology
    return host.name in topology.webservers and _enabled(host, len(topology.airflow) > 1, "Airflow")


def _enabled(host: Host, needed: bool, service: str) -> bool:
    if needed and host["gateway_enabled"] is False:
        host.fault(f"gateway_enabled is false, but {service} has clients on other hosts. Remove the setting.")
    return needed or bool(host["gateway_enabled"])


def serves_tls(host: Host) -> bool:
    return fronts_marquez(host) or fronts_airflow(host)


def wants_report(host: Host) -> bool:
    """Should it keep a graph. A host without a network may lack the packages."""
    wanted = host["gateway_report_enabled"]
    return host["lineage_monitor_enabled"] is not False and (not host["stack_bundle"] if wanted is None else wanted)


def fronts_report(host: Host) -> bool:
    """Whether other hosts reach its report. They do where they reach Airflow's UI or Marquez without a tunnel."""
    topology = host.stack.topology
    opened = topology.schedulers[:1] == [host.name] and bool(len(topology.airflow) > 1 or guard.groups(host))
    return wants_report(host) and (serves_tls(host) or (opened and host["gateway_enabled"] is not False))


def certificate(host: Host) -> str:
    return str(
        paths.GATEWAY_CERTIFICATE if serves_tls(host) and host["gateway_tls"]["cert"] else paths.HOST_CERTIFICATE
    )


def has_intake(host: Host) -> bool:
    """Whether a producer on Marquez's host posts without a relay. The firewall keeps its account from Marquez."""
    blocks = lineage.on(host).values() if host.is_in("marquez") else ()
    return any(c["post_url"] != c["url"] for block in blocks for c in lineage.direct(block))


def applies(host: Host) -> bool:
    return serves_tls(host) or has_intake(host)


def url(host: Host, service: str) -> str:
    return connections.gateway_url(host, host[f"gateway_{service}_port"])


def needs(host: Host) -> Needs:
    fronted = {"gateway_marquez_port": fronts_marquez(host), "gateway_airflow_port": fronts_airflow(host)}
    fronted["marquez_intake_port"] = has_intake(host)
    return Needs([Port(host[variable], variable, _UNIT, True) for variable, on in fronted.items() if on])


def settings(host: Host) -> Settings:
    login = fronts_marquez(host) and bool(guard.groups(host))
    found = Settings(marquez=None, airflow=None, intake=None, own_certificate=None, certificate=None, login=login)
    if serves_tls(host):
        found["own_certificate"], found["certificate"] = site_certificate.pem(host), certificate(host)
    if has_intake(host):
        found["intake"] = {"port": host["marquez_intake_port"], "api": host["marquez_port"]}
    if fronts_marquez(host):
        found["marquez"] = {
            "port": host["gateway_marquez_port"],
            "api": host["marquez_port"],
            "web": host["marquez_web_port"] if host["marquez_web_enabled"] else None,
            "secrets": secrets.marquez(host),
            "limited": list(_producers(host)[1]),
        }
        access(host, {})
    if fronts_airflow(host):
        found["airflow"] = {"port": host["gateway_airflow_port"], "web": host["airflow_port"]}
    return found


def access(host: Host, values: dict[str, str]) -> Access:
    """Who may post and who may read, given Marquez's secrets."""
    if not fronts_marquez(host):
        return {"producers": [], "readers": {}, "guards": []}
    producers, namespaces = _producers(host)
    if own := values.get(secrets.token_name(host.stack.topology.first_marquez)):
        producers[own] = host.environment
    generated = {"admin": values.get("gateway_admin_password"), secrets.VERIFIER: values.get("gateway_verify_password")}
    if (people := guard.login(host, NAME, url(host, "marquez"))) and values:
        people["key"] = values["gateway_session_key"]
    return {
        "producers": [{"token": token, "name": name} for token, name in producers.items()],
        "readers": {**generated, **readers(host)},
        "guards": guard.services(host, NAME, people, namespaces),
    }


def _producers(host: Host) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The producer of each token in the inventory, and the job namespaces of those that are limited."""
    first = host.stack.topology.first_marquez
    given = [("gateway_token", host.environment, first["gateway_token"])] if first["gateway_token"] else []
    namespaces = {}
    for name, tokens in host["gateway_producers"].items():
        name = host.require("A name in gateway_producers", str(name), _NAME, _NAME_ADVICE)
        where = f"gateway_producers.{name}"
        if isinstance(tokens, dict):
            block = host.convert(where, tokens, _LIMITED)
            tokens, namespaces[name] = block["token"], _namespaces(host, where, name, block["namespaces"])
        listed = tokens if isinstance(tokens, list) else [tokens]
        given += [(where, name, host.convert(where, token, _SECRET)) for token in listed]
    producers: dict[str, str] = {}
    for where, name, token in given:
        if not re.fullmatch(connections.TOKEN, token) or not 16 <= len(token) <= 512:
            host.fault(f"{where} is no usable token. Write 16 to 512 ASCII characters without spaces.")
        elif producers.setdefault(token, name) != name:
            host.fault(f"{where} is also the token of {producers[token]}. Give each producer its own.")
    return producers, namespaces


def _namespaces(host: Host, where: str, producer: str, given: list[str]) -> list[str]:
    if producer == host.environment:
        host.fault(f"{where} has the name of this inventory's own producers, which are not limited. Choose another.")
    if not given:
        host.fault(f"{where}.namespaces is empty, so its token could post nothing. List its job namespaces.")
    advice = "Write a job namespace as Marquez shows it. A * stands for any text."
    return [host.require(f"{where}.namespaces", name, r"[A-Za-z0-9:/_.@+*-]+", advice) for name in given]


def readers(host: Host) -> dict[str, str]:
    found = {}
    for name, password in host["gateway_readers"].items():
        host.require("A name in gateway_readers", str(name), _NAME, _NAME_ADVICE)
        found[name] = password = host.convert(f"gateway_readers.{name}", password, _SECRET)
        if "\n" in password or len(password.encode()) > 250:
            host.fault(f"gateway_readers.{name} is no usable password. Write one line of up to 250 bytes.")
    return found


ROLE = Role(applies, settings, needs, units=(_UNIT, *guard.units(NAME)))
