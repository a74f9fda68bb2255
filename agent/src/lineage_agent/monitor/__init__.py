"""Asks the host's monitor to run something. The drivers, the passwords and the baselines stay with the monitor."""

import json
import socket
from typing import Any

from lineage_agent.base.paths import MONITOR_SOCKET
from lineage_agent.base.shapes import StrPath
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.checks.result import Result

__all__ = ["run_declared", "run_monitor"]


def run_declared(name: str, *, dag: str | None = None, address: StrPath = MONITOR_SOCKET) -> Result:
    """Runs the check of that name in lineage_checks. Its result is kept, and alerts name `dag`."""
    return _ask({"check": name, "dag": dag}, address)[0]


def run_monitor(*, dag: str | None = None, canary: bool = True, address: StrPath = MONITOR_SOCKET) -> list[Result]:
    """Runs the round that the monitor's timer runs every four hours."""
    return _ask({"canary": canary, "dag": dag}, address)


def _ask(request: dict[str, Any], address: StrPath) -> list[Result]:
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            # The monitor bounds each step itself. Airflow sets a default timeout for all sockets.
            connection.settimeout(None)
            connection.connect(str(address))
            connection.sendall(json.dumps(request).encode() + b"\n")
            with connection.makefile("rb") as stream:
                answer = json.loads(stream.readline())
    except (FileNotFoundError, ConnectionRefusedError):
        raise AgentError(f"No monitor listens at {address}. Set lineage_monitor_enabled, and run site.yml.") from None
    except PermissionError:
        raise AgentError(f"This user may not use {address}. Run this as root, or in that socket's group.") from None
    except (OSError, ValueError):
        raise AgentError("The monitor gave no answer. Read: journalctl -u lineage-monitor-requests") from None
    if "error" in answer:
        raise AgentError(answer["error"])
    return [Result.from_dict(item) for item in answer["results"]]
