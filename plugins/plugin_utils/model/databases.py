"""What Airflow's and Marquez's database blocks have in common."""

from __future__ import annotations

from typing import Any

from ...module_utils.host.task import SYSTEM_TRUST
from ..inventory.hosts import Host

MARQUEZ_CA = "/etc/marquez/db-ca.pem"


def database(host: Host, variable: str) -> dict[str, Any]:
    """The block without its password, with an sslmode that means the same to every client, and the text of its CA."""
    block = dict(host[variable])
    password = block.pop("password")
    for key in ("name", "user", "canary_name"):
        if key in block:
            advice = "Use up to 63 letters, digits, hyphens, dots, underscores and @."
            host.require(f"{variable}.{key}", block[key], r"[A-Za-z0-9_][A-Za-z0-9_.@-]{0,62}", advice)
    block["external"] = bool(block["host"])
    ca_cert = host.certificates(f"{variable}.ca_cert", block["ca_cert"])
    # Given a CA, libpq verifies under "require" too. Marquez's driver does so only when the mode says it.
    block["sslmode"] = "verify-ca" if block["sslmode"] == "require" and ca_cert else block["sslmode"] or "verify-full"
    block["ca_cert"] = ca_cert if _verifies(block) else None
    if block["external"]:
        block["host"] = host.hostname(f"{variable}.host", block["host"])
        if not password:
            host.fault(f"{variable}.host names an external server, so {variable}.password is needed too.")
    return block


def tls(block: dict[str, Any], ca_file: str) -> dict[str, str]:
    """libpq's parameters for an external server. ``ca_file`` is where the host keeps the block's CA."""
    trust = {"sslrootcert": ca_file if block["ca_cert"] else SYSTEM_TRUST} if _verifies(block) else {}
    return {"sslmode": block["sslmode"]} | trust


def _verifies(block: dict[str, Any]) -> bool:
    return block["sslmode"] in ("verify-ca", "verify-full")
