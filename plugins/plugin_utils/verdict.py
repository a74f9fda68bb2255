"""The last lines of a play: one verdict on all that was checked, the URLs, and what is still open."""

from __future__ import annotations

import textwrap
from typing import Literal, TypedDict

from ..module_utils.host import paths
from .inventory import addresses
from .inventory.hosts import Host, Stack
from .model import components, lineage
from .roles import backup, gateway, lineage_metrics, lineage_monitor
from .roles.airflow import config
from .roles.lineage_monitor import report

_COMPANY = "  Log in with your company account."


class Note(TypedDict):
    """Sentences that a task has left for the verdict."""

    proven: list[str]
    problems: list[str]
    notices: list[str]
    proof: bool  # whether it comes from a proof, after which the URLs are of use


def summary(
    stack: Stack, notes: list[Note], critical: dict[str, list[dict[str, str]]], away: list[str], failed: list[str]
) -> tuple[list[str], list[str]]:
    """The lines to print, and the problems that fail the play. ``critical`` is what each host's monitor has open."""

    def all_of(kind: Literal["proven", "problems", "notices"]) -> list[str]:
        return list(dict.fromkeys(sentence for note in notes for sentence in note[kind]))

    problems = all_of("problems")
    problems += [f"{name} could not be reached, and is as it was. Run site.yml again when it is back." for name in away]
    if failed:
        problems.append(f"The play failed on {', '.join(failed)}. The cause is above.")
    proven = all_of("proven")
    verdict = [" ".join(["Lineage works.", *proven])] if proven and not problems else []
    urls = _urls(stack) if any(note["proof"] for note in notes) else []
    alarms = [f"CRITICAL on {name}: {one['name']}: {one['message']}" for name in critical for one in critical[name]]
    return [*all_of("notices"), *_wrapped(_standing_notices(stack)), *verdict, *urls, *_wrapped(alarms)], problems


def _wrapped(sentences: list[str]) -> list[str]:
    """Only for prose: a command that is broken across lines cannot be pasted."""
    wrapper = textwrap.TextWrapper(120, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    return [line for sentence in sentences for line in wrapper.wrap(sentence)]


def _standing_notices(stack: Stack) -> list[str]:
    if not stack.topology.members:
        return []
    first = stack.host(stack.topology.members[0])
    holders = [stack.host(name) for each in components.NAMES if (name := components.secrets_host(first, each))]
    found = [backup.copy_notice(holder) for holder in holders]
    found += [lineage_monitor.channel_notice(holder) for holder in holders[:1] if lineage_monitor.applies(holder)]
    return list(dict.fromkeys(filter(None, found)))


def _urls(stack: Stack) -> list[str]:
    topology = stack.topology
    lines = []
    if topology.airflow:
        server = stack.host(topology.webservers[0])
        lines.append(f"Airflow: {config.public_url(server)}{_tunnel(server, config.public_url(server))}")
        if server["airflow_ldap"] or server["airflow_oidc"]:
            lines.append(_COMPANY)
        else:
            password = f"Password, on {topology.secrets_host}: sudo cat {paths.SECRETS}/airflow_admin_password"
            lines.append(f"  Log in as {topology.first_scheduler['airflow_admin']['username']}. {password}")
        if mute := [name for name in topology.airflow if not lineage.of_airflow(stack.host(name))["enabled"]]:
            lines.append(f"  Lineage is off on {', '.join(mute)}.")
    for server in map(stack.host, topology.marquez):
        if gateway.fronts_marquez(server):
            if (line := f"Marquez: {gateway.url(server, 'marquez')}") in lines:
                continue
            lines.append(line)
            file = f"{paths.SECRETS}/gateway_admin_password"
            as_admin = f"  Log in as admin. Password, on {topology.marquez[0]}: sudo cat {file}"
            lines.append(_COMPANY if gateway.guard.groups(server) else as_admin)
        else:
            port = server["marquez_web_port" if server["marquez_web_enabled"] else "marquez_port"]
            url = addresses.url("http", addresses.LOOPBACK, port)
            lines.append(f"Marquez{'' if server['marquez_web_enabled'] else ' API'}: {url}{_tunnel(server, url)}")
    for server in filter(report.is_served, stack.members()):
        url = report.url(server)
        place = _tunnel(server, url) or f" on {server.name}"
        login = _COMPANY.strip() if report.guards(server) else f"As admin: sudo cat {report.ADMIN_PASSWORD}"
        lines.append(f"Report: {url}{place}. {login}")
    if scraper := lineage_metrics.scraper(stack):
        lines.append(f"Prometheus: its scrape configuration is in {scraper['folder']} on {scraper['host']}.")
    return lines


def _tunnel(server: Host, url: str) -> str:
    parts = addresses.parse(url)
    if not parts or parts.hostname != addresses.LOOPBACK:
        return ""
    return f" on {server.name} (from here: ssh -L {parts.port}:{addresses.LOOPBACK}:{parts.port} {server.address})"
