"""Sends one alert to one place. A failure is an AgentError that holds neither the webhook's URL nor a password."""

import html
import json
import smtplib
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict
from datetime import datetime
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from functools import partial

from lineage_agent.base.files import append_line
from lineage_agent.base.shapes import StrPath, read_secret
from lineage_agent.base.web import Client, NoAnswerError, Url, tls_context
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.alerts.conditions import Alert
from lineage_agent.monitoring.alerts.config import AlertConfig, Email, Webhook, need_private, need_url

_SMTP_PORTS = {"starttls": 587, "tls": 465, "none": 25}


class PartlyDeliveredError(AgentError):
    """Another try would repeat the alert for those who got it."""


def channels(config: AlertConfig) -> dict[str, Callable[[Alert], None]]:
    found: dict[str, Callable[[Alert], None]] = {"log": partial(_log, config.log_file)}
    if config.webhook:
        found["webhook"] = partial(_post, config.webhook, config.timeout_seconds)
    if config.email:
        found["email"] = partial(_mail, config.email, config.timeout_seconds)
    return found


def _log(path: StrPath | None, alert: Alert) -> None:
    line = json.dumps(asdict(alert))
    try:
        if path is None:
            print(line, file=sys.stderr, flush=True)
        else:
            append_line(path, line.encode())
    except OSError as error:
        raise AgentError(f"Cannot write to {path or 'standard error'}: {error.strerror}.") from None


def _post(webhook: Webhook, timeout: float, alert: Alert) -> None:
    url = read_secret(webhook.url_file).strip() if webhook.url_file else str(webhook.url)
    need_url(url)
    need_private(url, webhook.allow_http)
    body: dict[str, object] = asdict(alert)
    if webhook.format == "slack":
        # Slack reads <!channel> and <url|label> even with its markup off.
        text = html.escape(f"{alert.title}: {alert.message}", quote=False)
        body = {"text": text, "mrkdwn": False, "link_names": False, "unfurl_links": False, "unfurl_media": False}
    _call(url, json.dumps(body).encode(), webhook.ca_cert, timeout)


def ping(url: str, timeout: float = 15) -> None:
    """Tells a dead-man service that all goes on."""
    try:
        _call(url, None, None, timeout)
    except AgentError as error:
        raise AgentError(f"The dead-man URL was not pinged. {error}") from None


def _call(url: str, body: bytes | None, ca_cert: StrPath | None, timeout: float) -> None:
    client = Client(Url.parse(url, "The URL"), timeout, ca_cert=ca_cert)
    try:
        status = client.request("GET" if body is None else "POST", body=body, limit=0).status
    except NoAnswerError as error:
        raise AgentError(f"No answer: {error.reason}.") from None
    if not 200 <= status < 300:
        raise AgentError(f"It answered {status}. Check its URL and format.")


def _mail(email: Email, timeout: float, alert: Alert) -> None:
    message = EmailMessage()
    message["From"], message["To"] = email.sender, ", ".join(email.to)
    # The library would decode an encoded word, line breaks included.
    message["Subject"] = alert.title.replace("=?", "= ?")
    message["Date"] = format_datetime(datetime.fromisoformat(alert.ts))
    message["Message-ID"] = make_msgid(domain=email.sender.rpartition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    text = f"{alert.message}\n\nSource: {alert.source}\nDAG: {alert.dag or '-'}\nTime: {alert.ts}\n"
    message.set_content(text.encode(errors="replace").decode(), cte="quoted-printable")
    password = read_secret(email.password_file) if email.password_file else ""
    if not (password + (email.username or "")).isascii():
        raise AgentError("The SMTP user name and password must be ASCII.")
    port = email.port or _SMTP_PORTS[email.security]
    try:
        with closing(
            smtplib.SMTP_SSL(email.host, port, timeout=timeout, context=tls_context(email.ca_cert))
            if email.security == "tls"
            else smtplib.SMTP(email.host, port, timeout=timeout)
        ) as server:
            if email.security == "starttls":
                server.starttls(context=tls_context(email.ca_cert))
            if email.username:
                server.login(email.username, password)
            refused = server.send_message(message, email.sender, list(email.to))
            # The mail is accepted, however the goodbye goes.
            with suppress(OSError):
                server.quit()
    except (OSError, ValueError) as error:
        raise AgentError(f"{email.host}:{port}: {_reason(error)}.") from None
    if refused:
        raise PartlyDeliveredError(f"The server refused {', '.join(refused)}. The others got the alert.")


def _reason(error: BaseException) -> str:
    """Never a server's own words, which may repeat what it was sent."""
    match error:
        case smtplib.SMTPAuthenticationError():
            return "the login was refused; check username and password_file"
        case smtplib.SMTPRecipientsRefused():
            return "every recipient was refused"
        case smtplib.SMTPResponseException():
            return f"the server answered {error.smtp_code}"
        case smtplib.SMTPNotSupportedError():
            return "the server does not offer STARTTLS or a login; check security and port"
        case TimeoutError():
            return "timed out"
        case OSError(strerror=str(reason)):
            return reason
    return type(error).__name__
