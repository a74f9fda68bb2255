"""Where alerts go, and which host pings the dead-man URL."""

from __future__ import annotations

import json
from typing import Any

from .. import addresses
from ..inventory import Host
from . import agent, placement


def files(host: Host) -> list[dict[str, str]]:
    given = host["lineage_alerts"]
    webhook, email = given["webhook"] or {}, given["email"] or {}
    config = {
        "name": "monitor",
        "state_dir": f"{agent.STATE}/alerts",
        "log_file": "/var/log/lineage-monitor/alerts.jsonl",
        "webhook": _webhook(host, webhook) if webhook else None,
        "email": _email(host, email) if email else None,
    }
    return [
        agent.file("webhook-ca.pem", host.certificates("lineage_alerts.webhook.ca_cert", webhook.get("ca_cert"))),
        agent.file("email-ca.pem", host.certificates("lineage_alerts.email.ca_cert", email.get("ca_cert"))),
        agent.file("email.password", email.get("password")),
        agent.file("alerts.json", json.dumps(config, indent=2) + "\n"),
    ]


def deadman_url(host: Host) -> str | None:
    """If all hosts called one URL, any that lives would hide the death of the others."""
    url: str | None = host["lineage_monitor_deadman_url"]
    if not url:
        return None
    _need_url(host, "lineage_monitor_deadman_url", url)
    sharing = (other for other in placement.monitored(host.stack) if other["lineage_monitor_deadman_url"] == url)
    return url if next(sharing, host) is host else None


def _need_url(host: Host, name: str, url: str) -> None:
    try:
        agent.module("alerts.config").need_url(url)
    except ValueError:
        host.fault(f"{name} is no URL to call. Write it with http:// or https://, in ASCII, with no space or login.")


def _webhook(host: Host, given: dict[str, Any]) -> dict[str, Any]:
    _need_url(host, "lineage_alerts.webhook.url", given["url"])
    parts = addresses.parse(given["url"])
    form = given["format"] or ("slack" if parts and parts.hostname == "hooks.slack.com" else "json")
    return {"url": given["url"], "format": form, "ca_cert": given["ca_cert"] and "webhook-ca.pem"}


def _email(host: Host, given: dict[str, Any]) -> dict[str, Any]:
    found = {key: given[key] for key in ("port", "security", "sender", "to")} | {
        "host": host.hostname("lineage_alerts.email.host", given["host"]),
        "username": given["user"],
        "password_file": given["password"] and "email.password",
        "ca_cert": given["ca_cert"] and "email-ca.pem",
    }
    login = (given["user"] or "") + (given["password"] or "")
    if bool(given["user"]) != bool(given["password"]):
        host.fault("lineage_alerts.email has only one of user and password. Set both, or neither.")
    elif not (login.isascii() and login.isprintable()):
        host.fault("lineage_alerts.email: user and password must each be one line of ASCII.")
    else:
        try:
            agent.module("alerts.config").Email(**found)
        except ValueError as error:
            host.fault(f"lineage_alerts.email: {error}")
    return found
