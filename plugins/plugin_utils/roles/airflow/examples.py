"""What the examples add to Airflow: a database beside its own, a connection, and a folder of DAGs."""

from pathlib import Path

from ...inventory.hosts import Host
from ...inventory.schema import COLLECTION
from ...model import databases
from ...model.role import Document
from ...model.secrets import Secret
from . import dbt

SOURCE = COLLECTION / "examples"
CONNECTION = "shop_warehouse"
SECRET = "airflow_examples_password"
_VARIABLE = "lineage_examples_database"


def enabled(host: Host) -> bool:
    topology = host.stack.topology
    return bool(topology.schedulers and topology.first_scheduler["lineage_examples_enabled"])


def folders(host: Host) -> dict[str, str]:
    found = {"dags/lineage_examples": str(SOURCE / "dags"), "lineage_examples": str(SOURCE / "scripts")}
    if with_dbt(host):
        found["dags/lineage_examples/dbt"] = str(SOURCE / "dbt")
    return found if enabled(host) else {}


def with_dbt(host: Host) -> bool:
    return dbt.has(host.stack.topology.first_scheduler, "dbt-postgres")


def wanted_secrets(host: Host) -> list[Secret]:
    return (
        [{"name": SECRET, "value": host.stack.topology.first_scheduler[_VARIABLE]["password"]}] if enabled(host) else []
    )


def login(host: Host, values: dict[str, str]) -> databases.Login:
    """Of the warehouse."""
    db, own = databases.airflow(host), host.stack.topology.first_scheduler[_VARIABLE]
    return {**databases.login(db, db["tls"], values.get(SECRET, "")), "dbname": own["name"], "user": own["user"]}


def connections(host: Host, values: dict[str, str]) -> list[Document]:
    if not enabled(host):
        return []
    found = login(host, values)
    return [
        {
            "id": CONNECTION,
            "type": "postgres",
            "host": found["host"],
            "port": found["port"],
            "schema": found["dbname"],
            "login": found["user"],
            "password": found["password"],
            "extra": {key: value for key, value in found.items() if key.startswith("ssl")},
            "description": "The warehouse of the lineage examples",
        }
    ]


def check(scheduler: Host) -> None:
    server, own = databases.airflow(scheduler), scheduler[_VARIABLE]
    taken = {
        "name": (server["name"], server["canary_name"], "postgres", "template0", "template1"),
        "user": (server["user"], "lineage_canary", "postgres", "public", "none"),
    }
    for key, names in taken.items():
        # A dot in the database's name would make the datasets' names ambiguous.
        advice = "Use up to 63 lower-case letters, digits and underscores, and do not start with pg_."
        scheduler.require(f"{_VARIABLE}.{key}", own[key], r"(?!pg_)[a-z_][a-z0-9_]{0,62}", advice)
        if own[key] in names:
            scheduler.fault(f"{_VARIABLE}.{key} is {own[key]}, which Airflow or PostgreSQL uses. Choose another.")
    if server["external"] and not own["password"]:
        scheduler.fault(
            f"airflow_database.host names an external server, so {_VARIABLE}.password is needed too. "
            f"Create the login {own['user']} and its database {own['name']} there."
        )
    if any(connection["id"] == CONNECTION for connection in scheduler["airflow_connections"]):
        scheduler.fault(
            f"airflow_connections has {CONNECTION}, which is the examples' connection. Give yours another id."
        )
    if (dags := scheduler["airflow_dags"]["path"]) and Path(dags, "lineage_examples").exists():
        scheduler.fault(f"{dags} has lineage_examples, which is where the examples go. Rename yours.")
