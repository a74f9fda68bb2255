"""What a task's log says about its failure, and about its lineage events."""

from __future__ import annotations

import re

from ..host.text import excerpt

ERROR = re.compile(r"\b\w*(Error|Exception|Timeout)\b: ")
# In the order of how much each says about the cause. The kinds are the relay's.
DELIVERY_FAULTS = {
    "tls": r"SSLError|CERTIFICATE_VERIFY_FAILED",
    "unauthorized": r"\b40[13] Client Error",
    "not_found": r"\b40[45] Client Error",
    "throttled": r"\b429 Client Error|too many 429",
    "server_error": r"\b5\d\d Server Error|too many 5\d\d",
    "unreachable": r"NewConnectionError|NameResolutionError|Connection refused|ProxyError",
    "timeout": r"ReadTimeout|ConnectTimeout",
}
# urllib3's retries are often all there is: the provider ends the attempt before the client gives up.
SENDING = re.compile(r"Failed to emit OpenLineage|Retrying \(Retry\(.*lineage")
PROVIDER_TROUBLE = re.compile(r"OpenLineage.*(expired|[Ff]ailed|exception)|Failed.*OpenLineage")


def last_error(lines: list[str]) -> str | None:
    return next((excerpt(line) for line in reversed(lines) if ERROR.search(line)), None)


def delivery_fault(lines: list[str]) -> tuple[str, str] | None:
    """The kind of fault that kept the stock HTTP transport from delivering, and the line that shows it."""
    sending = [line for line in lines if SENDING.search(line)]
    for kind, pattern in DELIVERY_FAULTS.items():
        for line in reversed(sending):
            if re.search(pattern, line):
                return kind, excerpt(line, 600)
    return None


def provider_trouble(lines: list[str]) -> str | None:
    return next((excerpt(line) for line in lines if PROVIDER_TROUBLE.search(line)), None)


def emitted(lines: list[str]) -> bool:
    return any("Successfully emitted OpenLineage" in line for line in lines)


def is_read_from(folder: str, lines: list[str]) -> bool:
    """Airflow heads a log with the places where it found it. An object that it cannot read is among them."""
    found = any(line.lstrip("* ").startswith(f"{folder}/") for line in lines)
    return found and not remote_error(lines)


def remote_error(lines: list[str]) -> str | None:
    return next((excerpt(line, 600) for line in lines if "Could not read logs from" in line), None)
