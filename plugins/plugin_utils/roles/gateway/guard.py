"""Company login and limited tokens, for which nginx asks the agent's guard."""

import json

from ...inventory import addresses
from ...inventory.hosts import Host
from ...inventory.schema import Block, shown
from ...model import listeners, network
from ...model.role import Document


def groups(host: Host) -> dict[str, list[str]] | None:
    """Whoever may read the stack's Marquez may read its report, on whichever host that is."""
    topology = host.stack.topology
    for source in (host, *([topology.first_marquez] if topology.marquez else [])):
        if any(source["gateway_groups"].values()):
            return dict(source["gateway_groups"])
    return None


def login(host: Host, name: str, url: str) -> Document | None:
    """For the nginx of that name, which people open at that URL."""
    if not ((roles := groups(host)) and (oidc := _oidc(host))):
        return None
    issuer = {"url": oidc["issuer"], **{key: oidc[key] for key in ("client_id", "client_secret", "scope")}}
    return {"issuer": issuer, "groups_claim": oidc["groups_claim"], "groups": roles, "url": url, "cookie": name}


def _oidc(host: Host) -> Block | None:
    topology = host.stack.topology
    oidc: Block | None = host["airflow_oidc"] or (
        topology.first_webserver["airflow_oidc"] if topology.airflow else None
    )
    if not oidc:
        host.fault("gateway_groups is set, but airflow_oidc is not. Set that: it names the issuer and the client.")
    elif not (parts := addresses.parse(oidc["issuer"])) or (
        parts.scheme == "http" and not addresses.is_loopback(parts.hostname or "")
    ):
        host.fault(f"airflow_oidc.issuer is {shown(oidc['issuer'])}. Write a URL that starts with https://.")
    return oidc


def units(name: str) -> list[str]:
    return listeners.units(f"{name}-guard")


def services(host: Host, name: str, people: Document | None, namespaces: dict[str, list[str]]) -> list[Document]:
    """None or one, beside the nginx of that name. Each has its settings as ``content``."""
    if not (people or namespaces):
        return []
    path, marquez = f"/etc/{name}/guard.json", addresses.loopback_url(host["marquez_port"])
    config = {"login": people, "namespaces": namespaces, "marquez": marquez, "proxy": network.proxy(host)}
    description = f"Company login and limited tokens for {name}"
    service = listeners.listener(f"{name}-guard", description, name, name, ["guard", "--config", path], path)
    return [service | {"content": json.dumps(config)}]
