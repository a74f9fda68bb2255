"""The report that a graph's host serves: the monitor makes it, and an nginx of its own checks the logins."""

from ....module_utils.host import paths
from ...inventory import addresses
from ...inventory.hosts import Host
from ...model import connections, lineage
from ...model.role import Document, Needs, Port
from .. import gateway
from ..airflow import config, release
from . import flow, placement

NAME = "lineage-report"  # of nginx's unit, account and folders
UNIT = f"{NAME}.service"
MAKER = "lineage-monitor-report"
ADMIN_PASSWORD = f"{paths.REPORT_CONFIG}/admin.password"
_SOCKET = f"/run/{MAKER}.sock"


def numbers(host: Host) -> tuple[int, int]:
    return host.within("lineage_report_days", 1, 31), host.within("lineage_report_stale_hours", 1, 100_000)


def is_served(host: Host) -> bool:
    return gateway.wants_report(host) and placement.applies(host) and bool(flow.duty(host).graph)


def url(host: Host) -> str:
    port = host["gateway_report_port"]
    if gateway.serves_tls(host):
        return connections.gateway_url(host, port)
    return addresses.url("https", host.address, port) if gateway.fronts_report(host) else addresses.loopback_url(port)


def needs(host: Host) -> Needs:
    return Needs([Port(host["gateway_report_port"], "gateway_report_port", UNIT, True)] if is_served(host) else [])


def readers(host: Host) -> dict[str, str]:
    """Whoever may read the stack's Marquez may read its report."""
    topology = host.stack.topology
    return (gateway.readers(topology.first_marquez) if topology.marquez else {}) | gateway.readers(host)


def logins(host: Host) -> Document:
    return {
        "path": f"{paths.REPORT_CONFIG}/readers",
        "group": NAME,
        "passwords": readers(host),
        "admin_file": ADMIN_PASSWORD,
    }


def server(host: Host) -> Document:
    """For the gateway's templates."""
    certificate = gateway.certificate(host) if gateway.fronts_report(host) else None
    return {
        "name": NAME,
        "description": "Gateway of the lineage report",
        **dict.fromkeys(("marquez", "airflow", "intake")),
        "report": {"port": host["gateway_report_port"], "socket": _SOCKET},
        "certificate": certificate,
        "login": bool(guards(host)),
        # A reload cannot move the port between loopback and all addresses, and does not say so.
        "watch": [f"{paths.REPORT_CONFIG}/nginx.conf"],
        "reload_on": [certificate] if certificate else [],
    }


def guards(host: Host) -> list[Document]:
    """An issuer returns people only to an HTTPS address."""
    people = gateway.guard.login(host, NAME, url(host)) if gateway.fronts_report(host) else None
    return gateway.guard.services(host, NAME, people, {})


def maker() -> Document:
    return {
        "name": MAKER,
        "trigger": "socket",
        "description": "Make the lineage report for its gateway",
        "command": [str(paths.AGENT_COMMAND), "report", "--serve"],
        "socket": _SOCKET,
        "group": NAME,
    }


def settings(host: Host, duty: flow.Duty) -> Document:
    """For the agent."""
    days, stale_hours = numbers(host)
    links = {"marquez": _marquez(host, duty), "airflow": _airflow(host) if duty.has_airflow else None}
    return {"days": days, "stale_hours": stale_hours, "environment": host.environment, "links": links}


def _marquez(host: Host, duty: flow.Duty) -> str | None:
    """Of another Marquez, only the API's address is known."""
    if not (duty.marquez and connections.is_own(host, duty.marquez)):
        return None
    own = host if host.is_in("marquez") else host.stack.topology.first_marquez
    if not own["marquez_web_enabled"]:
        return None
    return (
        gateway.url(own, "marquez") if gateway.fronts_marquez(own) else addresses.loopback_url(own["marquez_web_port"])
    )


def _airflow(host: Host) -> Document:
    web = host.stack.topology.first_webserver
    return {
        "url": config.public_url(web),
        "major": release.major(web),
        "namespace": lineage.of_airflow(host)["namespace"],
    }
