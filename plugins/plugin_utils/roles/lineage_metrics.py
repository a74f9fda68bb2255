"""Each host's metrics behind an nginx of their own, and what a Prometheus needs to scrape them."""

import json
from collections.abc import Iterator
from typing import TypedDict

from ...module_utils.host import paths
from ..inventory import addresses
from ..inventory.hosts import Host, Stack
from ..model import components, listeners, metrics, relays, secrets
from ..model.role import Document, Needs, Port, Role
from . import lineage_monitor
from .lineage_monitor import store

NAME = "lineage-metrics"  # of nginx's unit, account and folders
_STATSD, _EXPORTER = f"{NAME}-statsd", f"{NAME}-exporter"
_CONFIG = f"{paths.SETTINGS}/metrics.json"
_UNCOPIED = f"{paths.SETTINGS}/prometheus"


class Route(TypedDict):
    job: str
    path: str
    upstream: str


class Scraper(TypedDict):
    host: str
    folder: str  # where the files are written
    final_folder: str  # where Prometheus reads them
    group: str
    job: str


class Settings(TypedDict):
    server: Document
    listeners: list[Document]
    config: str
    url: str
    targets: list[Document]
    secrets: secrets.Store


def needs(host: Host) -> Needs:
    return Needs([Port(host["lineage_metrics_port"], "lineage_metrics_port", f"{NAME}.service", True)], memory_mb=80)


def settings(host: Host) -> Settings | None:
    if not metrics.is_served(host):
        host.fault("The role lineage_metrics needs lineage_metrics_enabled: true, on a host of the stack.")
        return None
    exported: Document = {
        "databases": {name: store.access_to(host, name) for name in components.kept(host)},
        "marquez": addresses.loopback_url(host["marquez_port"]) if host.is_in("marquez") else None,
        "monitor": str(paths.MONITOR_CONFIG) if lineage_monitor.applies(host) else None,
    }
    routes, port = _routes(host), host["lineage_metrics_port"]
    labels = {"instance": host.name, "environment": host.environment}
    return {
        "server": {
            "name": NAME,
            "description": "Gateway of the stack's metrics",
            **dict.fromkeys(("marquez", "airflow", "intake")),
            "metrics": {"port": port, "routes": routes},
            "certificate": str(paths.HOST_CERTIFICATE),
        },
        "listeners": _listeners(host, any(exported.values())),
        "config": json.dumps(exported),
        "url": addresses.url("https", host.address, port),
        "targets": [
            {
                "targets": [f"{addresses.bracketed(host.address)}:{port}"],
                "labels": labels
                | {"job": route["job"], "source": route["path"], "__metrics_path__": f"/{route['path']}"},
            }
            for route in routes
        ],
        "secrets": _secrets(host.stack),
    }


def _routes(host: Host) -> list[Route]:
    def route(job: str, path: str, service: str = _EXPORTER) -> Route:
        return {"job": job, "path": path, "upstream": f"http://unix:{listeners.socket(service)}:/{path}"}

    found = [route("airflow", "airflow", _STATSD)] if metrics.has_airflow(host) else []
    for relay in relays.on(host):
        found.append(
            {"job": "lineage-relay", "path": f"relay/{relay['name']}", "upstream": f"{relay['status_url']}/metrics"}
        )
    found += [route("marquez", "marquez")] if host.is_in("marquez") else []
    found += [route("postgresql", f"postgresql/{name}") for name in components.kept(host)]
    return found + ([route("lineage-monitor", "monitor")] if lineage_monitor.applies(host) else [])


def _listeners(host: Host, exports: bool) -> list[Document]:
    """What any DAG can write to does not run as root."""
    found = []
    if metrics.has_airflow(host):
        udp = f"{addresses.LOOPBACK}:{host['lineage_metrics_statsd_port']}"
        found.append(listeners.listener(_STATSD, "Airflow's metrics", NAME, NAME, ["statsd"]) | {"udp": udp})
    if exports:
        description, arguments = "The metrics of PostgreSQL, Marquez and the monitor", ["export", "--config", _CONFIG]
        found.append(listeners.listener(_EXPORTER, description, "root", NAME, arguments, _CONFIG))
    return found


def _hosts(stack: Stack) -> Iterator[Host]:
    return filter(metrics.is_served, stack.members())


def hosts(host: Host) -> list[str]:
    return [other.name for other in _hosts(host.stack)]


def _secrets(stack: Stack) -> secrets.Store:
    first = next(_hosts(stack))
    password = first["lineage_metrics_password"]
    if password and (password != password.strip() or not password.isprintable() or len(password.encode()) > 250):
        first.fault(
            "lineage_metrics_password is not usable. Write one line of up to 250 bytes, with no space at an end."
        )
    holder = next(iter(components.secrets_hosts(first)), first.name)
    return {"host": holder, "wanted": [{"name": "metrics_password", "value": password}]}


def scraper(stack: Stack) -> Scraper | None:
    if not (first := next(_hosts(stack), None)):
        return None
    given, job = first["lineage_metrics_prometheus"], f"lineage-{first.environment}"
    if given["host"] and given["host"] not in stack.group("all"):
        first.fault(
            f"lineage_metrics_prometheus.host is {given['host']}, which the inventory lacks. Add it, in no group."
        )
    folder = first.host_path("lineage_metrics_prometheus.dir", given["dir"] or f"/etc/prometheus/{job}")
    return {
        "host": given["host"] or _secrets(stack)["host"],
        "folder": folder if given["host"] else _UNCOPIED,
        "final_folder": folder,
        "group": given["group"] if given["host"] else "root",
        "job": job,
    }


def prometheus(host: Host) -> Scraper | None:
    return scraper(host.stack)


def check(stack: Stack) -> None:
    scraper(stack)
    if any(host.name in stack.topology.airflow and host["airflow_metrics"] for host in _hosts(stack)):
        stack.warn("Airflow sends its metrics to airflow_metrics, so Prometheus gets the others alone.")


ROLE = Role(metrics.is_served, settings, needs, check=check, units=(f"{NAME}.service", f"{NAME}-*"))
