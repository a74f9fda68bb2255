"""What Airflow's and Marquez's database blocks have in common."""

from __future__ import annotations

from typing import Any

from .inventory import Host


def database(host: Host, variable: str) -> dict[str, Any]:
    """The block without its password, and with the text of its CA."""
    block = dict(host[variable])
    password = block.pop("password")
    for key in ("name", "user", "canary_name"):
        if key in block:
            advice = "Use up to 63 letters, digits, hyphens, dots, underscores and @."
            host.require(f"{variable}.{key}", block[key], r"[A-Za-z0-9_][A-Za-z0-9_.@-]{0,62}", advice)
    block["external"] = bool(block["host"])
    block["ca_cert"] = host.certificates(f"{variable}.ca_cert", block["ca_cert"])
    if block["external"]:
        block["host"] = host.hostname(f"{variable}.host", block["host"])
        if not password:
            host.fault(f"{variable}.host names an external server, so {variable}.password is needed too.")
    return block
