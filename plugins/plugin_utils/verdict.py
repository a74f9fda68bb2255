"""The last lines of a play: one verdict on all that was checked, the URLs, and what is still open."""

from __future__ import annotations

from typing import Any

from ..module_utils.host import paths
from .inventory import addresses
from .inventory.hosts import Host, Stack
from .model import components, lineage
from .roles import backup, gateway, lineage_monitor
from .roles.airflow import config


def summary(host: Host, reports: dict[str, dict[str, Any]], failed: list[str], urls: bool) -> dict[str, Any]:
    """``reports`` has, for each host, the sentences ``proven``, ``problems`` and ``notices``, and ``critical``."""
    stack = host.stack

    def all_of(kind: str) -> list[str]:
        return list(dict.fromkeys(sentence for report in reports.values() for sentence in report[kind]))

    problems = all_of("problems")
    for name in (name for name, report in reports.items() if report["unreached"]):
        problems.append(f"{name} could not be reached, and is as it was. Run site.yml again when it is back.")
    if failed:
        problems.append(f"The play failed on {', '.join(failed)}. The cause is above.")
    proven = all_of("proven")
    verdict = [" ".join(["Lineage works.", *proven])] if proven and not problems else []
    critical = [
        f"CRITICAL on {name}: {problem['name']}: {problem['message']}"
        for name, report in reports.items()
        for problem in report["critical"]
    ]
    lines = [*verdict, *(_urls(stack) if urls else ()), *all_of("notices"), *_standing_notices(stack), *critical]
    return {"lines": lines, "problems": problems}


def _standing_notices(stack: Stack) -> list[str]:
    if not stack.topology.members:
        return []
    first = stack.host(stack.topology.members[0])
    keepers = [stack.host(name) for each in components.NAMES if (name := components.secrets_host(first, each))]
    found = [backup.copy_notice(keeper) for keeper in keepers]
    found += [lineage_monitor.channel_notice(keeper) for keeper in keepers[:1] if lineage_monitor.applies(keeper)]
    return list(dict.fromkeys(filter(None, found)))


def _urls(stack: Stack) -> list[str]:
    topology = stack.topology
    lines = []
    if topology.airflow:
        server = stack.host(topology.webservers[0])
        lines.append(f"Airflow: {config.public_url(server)}{_tunnel(server, config.public_url(server))}")
        if server["airflow_ldap"] or server["airflow_oidc"]:
            lines.append("  Log in with your company account.")
        else:
            password = f"Password, on {topology.secrets_host}: sudo cat {paths.SECRETS}/airflow_admin_password"
            lines.append(f"  Log in as {topology.first_scheduler['airflow_admin']['username']}. {password}")
        if mute := [name for name in topology.airflow if not lineage.of_airflow(stack.host(name))["enabled"]]:
            lines.append(f"  Lineage is off on {', '.join(mute)}.")
    for server in map(stack.host, topology.marquez):
        if gateway.fronts_marquez(server):
            lines.append(f"Marquez: {gateway.url(server, 'marquez')}")
            file = f"{paths.SECRETS}/gateway_admin_password"
            lines.append(f"  Log in as admin. Password, on {topology.marquez[0]}: sudo cat {file}")
        else:
            port = server["marquez_web_port" if server["marquez_web_enabled"] else "marquez_port"]
            url = addresses.url("http", addresses.LOOPBACK, port)
            lines.append(f"Marquez{'' if server['marquez_web_enabled'] else ' API'}: {url}{_tunnel(server, url)}")
    return lines


def _tunnel(server: Host, url: str) -> str:
    parts = addresses.parse(url)
    if not parts or parts.hostname != addresses.LOOPBACK:
        return ""
    return f" on {server.name} (from here: ssh -L {parts.port}:{addresses.LOOPBACK}:{parts.port} {server.address})"
