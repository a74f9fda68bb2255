"""The database that takes a host's results: Airflow's, else Marquez's. The stack backs up both."""

from urllib.parse import quote

from ....module_utils.host import paths
from ...inventory import addresses
from ...inventory.hosts import Host
from ...model import components, databases
from ...model.role import Document
from . import checks, placement

AIRFLOW_ACCESS: Document = {"url_file": f"{paths.AIRFLOW_SECRETS}/sql_alchemy_conn"}


def component(host: Host) -> str | None:
    topology = host.stack.topology
    if host.name in topology.airflow or host.name == topology.database:
        return "airflow"
    return "marquez" if host.name in topology.marquez else None


def access(host: Host) -> Document | None:
    return access_to(host, name) if (name := component(host)) else None


def access_to(host: Host, name: str) -> Document:
    return _airflow(host) if name == "airflow" else marquez(host)


def settings(host: Host) -> Document | None:
    if not (name := component(host)):
        return None
    first = next((other for other in placement.monitored(host.stack) if component(other) == name), host)
    others = (other.name for other in placement.monitored(host.stack) if other is not host)
    return {
        "access": access(host),
        "others": list(others) if first is host else None,
    }


def _airflow(host: Host) -> Document:
    if host.name in host.stack.topology.airflow:
        return AIRFLOW_ACCESS
    block = databases.airflow(host) | {"host": addresses.LOOPBACK}
    return {"url": checks.url(block, {"sslmode": "prefer"}), "password_file": f"{paths.SECRETS}/airflow_db_password"}


def marquez(host: Host) -> Document:
    db = databases.marquez(host)
    if not db["external"]:
        url = f"postgresql://{quote(db['user'], safe='')}@/{quote(db['name'], safe='')}?sslmode=disable"
        return {"container": "marquez-db", "url": url, "password_file": f"{paths.MARQUEZ_CONFIG}/db-password"}
    return {
        "url": checks.url(
            {**db, "password": components.password(host, "marquez")}, databases.tls(db, databases.MARQUEZ_CA)
        )
    }
