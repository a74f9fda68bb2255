"""The users, connections, variables and pools that the inventory declares."""

from collections import Counter
from typing import TypedDict

from ...inventory import schema
from ...inventory.hosts import Host
from ...model.role import Document
from ...model.secrets import VERIFIER
from . import examples


class Content(TypedDict):
    users: list[schema.Block]
    connections: list[Document]
    variables: dict[str, str]
    pools: list[schema.Block]
    prune: list[str]


def variables_in_use(host: Host) -> list[str]:
    """The host remembers these. If one is unset later, its vars file was probably not found, and nothing may go."""
    names = ("airflow_users", "airflow_connections", "airflow_variables", "airflow_pools")
    return [name for name in names if host[name]]


def declared(host: Host, values: dict[str, str]) -> Content:
    admin = host["airflow_admin"]
    users: list[schema.Block] = [
        {
            "username": admin["username"],
            "password": values.get("airflow_admin_password"),
            # A generated password is only the first one: its owner may change it in the UI.
            "initial": not admin["password"],
            "email": admin["email"],
            "roles": ["Admin"],
        },
        {"username": VERIFIER, "password": values.get("airflow_verify_password"), "roles": ["User"]},
        *host["airflow_users"],
    ]
    for variable, names in (
        ("airflow_users (with airflow_admin)", [user["username"].lower() for user in users]),
        ("The email in airflow_users", [user["email"].lower() for user in users if user.get("email")]),
        ("airflow_connections", [connection["id"] for connection in host["airflow_connections"]]),
        ("airflow_pools", [pool["name"] for pool in host["airflow_pools"]]),
    ):
        for name, count in Counter(names).items():
            if count > 1:
                host.fault(f"{variable} has {name} {count} times. Keep one.")
    for connection in host["airflow_connections"]:
        advice = "Use up to 250 letters, digits, dots, hyphens and underscores."
        host.require("An id in airflow_connections", connection["id"], r"[\w.-]{1,250}", advice)
    variables = {
        str(name): schema.variable_text(host, f"airflow_variables.{name}", value)
        for name, value in host["airflow_variables"].items()
    }
    connections = [
        item | {"extra": schema.unambiguous(host, f"airflow_connections[{item['id']}].extra", item["extra"])}
        for item in host["airflow_connections"]
    ]
    return {
        "users": users,
        "connections": connections + examples.connections(host, values),
        "variables": variables,
        "pools": host["airflow_pools"],
        "prune": host["airflow_prune"],
    }
