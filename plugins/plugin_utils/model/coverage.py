"""Which of a producer's connections a proof covers. What is left out fails the play, unless the inventory says so."""

from __future__ import annotations

from typing import Any

from ..inventory.hosts import Host
from ..roles.airflow.provider import is_disabled_by_environment


def provable(block: dict[str, Any]) -> list[dict[str, Any]]:
    """A relay has a record of what it delivered, and a Marquez can be read back."""
    wanted = (connection for connection in block["connections"] if connection["prove"])
    return [connection for connection in wanted if block["delivery"] == "relay" or connection["type"] == "marquez"]


def of(host: Host, variable: str, block: dict[str, Any], producer: str) -> dict[str, Any]:
    """Whether the proof ``runs``, the ``problems`` that fail the play, and the ``notices`` that do not."""
    problems, notices = [], []
    if not host[variable]["enabled"] or (variable == "airflow_lineage" and is_disabled_by_environment(host)):
        notices.append(f"Lineage is off for {producer}, so nothing was proven.")
    elif not host["lineage_verify_enabled"]:
        notices.append(f"lineage_verify_enabled is false, so nothing was proven for {producer}.")
    elif not block["connections"]:
        problems.append(
            f"Lineage is UNPROVEN: {producer} sends to no backend. Put a host in the group marquez, or set "
            f"{variable}.connection. If none is wanted, set {variable}.enabled or lineage_verify_enabled to false."
        )
    else:
        covered = provable(block)
        for connection in (connection for connection in block["connections"] if connection not in covered):
            if connection["prove"]:
                problems.append(
                    f"Lineage is UNPROVEN for {producer} and {connection['name']}: with delivery: direct there is no "
                    "relay to ask, and it is no Marquez to read back. Use a relay, or give it prove: false."
                )
            else:
                notices.append(f"{connection['name']} has prove: false, so nothing was proven of it for {producer}.")
        return {"runs": bool(covered), "problems": problems, "notices": notices}
    return {"runs": False, "problems": problems, "notices": notices}
