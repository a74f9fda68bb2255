"""Where alerts go, and which host pings the dead-man URL."""

import json
from email.utils import parseaddr

from ....module_utils.host import paths
from ...inventory import addresses
from ...inventory.hosts import Host, Stack
from ...inventory.schema import Block
from ...model import agent
from ...model.role import Document, File
from . import placement
from .files import file


def files(host: Host) -> list[File]:
    given = host["lineage_alerts"]
    webhook, email = given["webhook"] or {}, given["email"] or _to_admin(host)[0]
    config = {
        "name": "monitor",
        "state_dir": f"{paths.MONITOR_STATE}/alerts",
        "log_file": f"{paths.MONITOR_LOGS}/alerts.jsonl",
        "webhook": _webhook(host, webhook) if webhook else None,
        "email": _email(host, email) if email else None,
    }
    return [
        file("webhook-ca.pem", host.certificates("lineage_alerts.webhook.ca_cert", webhook.get("ca_cert"))),
        file("email-ca.pem", host.certificates("lineage_alerts.email.ca_cert", email.get("ca_cert"))),
        file("email.password", email.get("password")),
        file("alerts.json", json.dumps(config, indent=2) + "\n"),
    ]


def channel_notice(host: Host) -> str | None:
    if host["lineage_alerts"]["webhook"] or host["lineage_alerts"]["email"]:
        return None
    email, advice = _to_admin(host)
    return None if email else f"Alerts reach nobody: they only go to the log and fail a unit. {advice}"


def check_stack(stack: Stack) -> None:
    for host in map(stack.host, stack.topology.airflow):
        if smtp := host["airflow_smtp"]:
            _need_private_login(host, "airflow_smtp", smtp)


def deadman_url(host: Host) -> str | None:
    """If all hosts called one URL, any that lives would hide the death of the others."""
    url: str | None = host["lineage_monitor_deadman_url"]
    if not url:
        return None
    allowed = "lineage_monitor_deadman_allow_http"
    _need_url(host, "lineage_monitor_deadman_url", url, host[allowed], allowed)
    sharing = (other for other in placement.monitored(host.stack) if other["lineage_monitor_deadman_url"] == url)
    return url if next(sharing, host) is host else None


def _need_url(host: Host, name: str, url: str, allow_http: bool, option: str) -> None:
    rules = agent.module("monitoring.alerts.config")
    try:
        rules.need_url(url)
    except ValueError:
        host.fault(f"{name} is no URL to call. Write it with http:// or https://, in ASCII, with no space or login.")
        return
    try:
        rules.need_private(url, allow_http)
    except ValueError:
        host.fault(f"{name} is a secret, and would travel over plain HTTP. Use an https URL, or set {option} to true.")


def _webhook(host: Host, given: Block) -> Document:
    url, allow_http = given["url"], given["allow_http"]
    _need_url(host, "lineage_alerts.webhook.url", url, allow_http, "lineage_alerts.webhook.allow_http")
    parts = addresses.parse(url)
    form = given["format"] or ("slack" if parts and parts.hostname == "hooks.slack.com" else "json")
    return {"url": url, "format": form, "ca_cert": given["ca_cert"] and "webhook-ca.pem", "allow_http": allow_http}


def _to_admin(host: Host) -> tuple[Block, str]:
    """Airflow's mail server and admin as a block like lineage_alerts.email, or else what to set."""
    if host["lineage_alerts"]["webhook"]:
        return {}, ""
    topology = host.stack.topology
    # Marquez's host seldom sees Airflow's variables.
    source = topology.first_scheduler if topology.schedulers and not host["airflow_smtp"] else host
    smtp, admin = source["airflow_smtp"], source["airflow_admin"]["email"]
    if not admin and topology.schedulers:
        admin = topology.first_scheduler["airflow_admin"]["email"]
    if not (smtp and admin):
        return {}, f"Set lineage_alerts, or {'' if smtp else 'airflow_smtp and '}airflow_admin.email."
    block = smtp | {"sender": parseaddr(smtp["sender"])[1], "to": [parseaddr(admin)[1]], "ca_cert": None}
    if problem := _email_problem(block):
        return {}, f"Set lineage_alerts, as airflow_smtp and airflow_admin.email do not serve: {problem}"
    return block, ""


def _email(host: Host, given: Block) -> Document:
    variable = "lineage_alerts.email" if host["lineage_alerts"]["email"] else "airflow_smtp"
    _need_private_login(host, variable, given)
    if problem := _email_problem(given):
        host.fault(f"{variable}: {problem}")
    return _for_agent(given) | {"host": host.hostname(f"{variable}.host", given["host"])}


def _for_agent(given: Block) -> Document:
    return {key: given[key] for key in ("host", "port", "security", "sender", "to", "allow_plaintext")} | {
        "username": given["user"] or None,
        "password_file": "email.password" if given["password"] else None,
        "ca_cert": given["ca_cert"] and "email-ca.pem",
    }


def _email_problem(given: Block) -> str | None:
    login = (given["user"] or "") + (given["password"] or "")
    if bool(given["user"]) != bool(given["password"]):
        return "It has only one of user and password. Set both, or neither."
    if not (login.isascii() and login.isprintable()):
        return "user and password must each be one line of ASCII."
    try:
        agent.module("monitoring.alerts.config").Email(**_for_agent(given) | {"allow_plaintext": True})
    except ValueError as error:
        return str(error)
    return None


def _need_private_login(host: Host, variable: str, given: Block) -> None:
    exposed = given["security"] == "none" and not addresses.is_loopback(given["host"] or "")
    if given["password"] and exposed and not given["allow_plaintext"]:
        host.fault(
            f"{variable} would send its password to {given['host']} unencrypted. "
            f"Set security to starttls or tls, or {variable}.allow_plaintext to true."
        )
