"""Alerts, to a local webhook and a local SMTP server."""

import email
import email.policy
import json
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from lineage_agent.alerts import Alerter, ConfigError, Fine, Problem, load_alert_config
from lineage_agent.monitoring.alerts import alerter

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:aiosmtpd")


class Mailbox:
    def __init__(self):
        self.mails = []
        self.answer = "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 Unknown"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.answer


@pytest.fixture
def start_smtp():
    started = []

    def start(**options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        box = Mailbox()
        box.config = {"host": "127.0.0.1", "port": port, "security": "none", "sender": "a@x.test", "to": ["b@x.test"]}
        started.append(Controller(box, hostname="127.0.0.1", port=port, server_hostname="x.test", **options))
        started[-1].start()
        return box

    yield start
    for controller in started:
        controller.stop()


@pytest.fixture
def tls(tmp_path):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
        "-subj /CN=server -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    return context


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Gives a function that reports as a new process would, with nothing but the files."""
    monkeypatch.setenv("no_proxy", "*")

    def configure(**settings):
        path = tmp_path / "alerts.json"
        path.write_text(json.dumps({"state_dir": "state", "log_file": "log"} | settings))
        return lambda *conditions: Alerter(load_alert_config(path)).report(*conditions)

    return configure


@pytest.fixture
def logged(tmp_path):
    return lambda: [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]


def test_one_alert_at_the_start_and_one_at_the_end(configure, logged, backend, start_smtp):
    box = start_smtp()
    report = configure(webhook={"url": backend.url}, email=box.config)
    late = Problem("orders", "Late.", dag="hourly")
    for condition in (Fine("orders"), late, Problem("orders", "Later."), Fine("orders", "Fresh."), Fine("orders")):
        assert report(condition) == []
    start, end = logged()
    assert start == {"ts": start["ts"], "severity": "critical", "source": "orders", "message": "Late.", "dag": "hourly"}
    assert end == start | {"ts": end["ts"], "severity": "info", "message": "Resolved: Fresh."}
    assert list(map(json.loads, backend.stored)) == [start, end]
    assert [mail["Subject"] for mail in box.mails] == ["[critical] orders in DAG hourly", "[info] orders in DAG hourly"]


def test_a_warning_is_mailed_only_once_it_turns_critical(configure, logged, start_smtp):
    box = start_smtp()
    report = configure(email=box.config)
    warning = Problem("disk", "80%", severity="warning")
    report(warning, Fine("disk"), warning)
    assert box.mails == []
    report(Problem("disk", "99%"), warning, Problem("disk", "99%"), Fine("disk"))
    assert [line["severity"] for line in logged()] == ["warning", "info", "warning", "critical", "info"]
    assert len(box.mails) == 2


def test_only_the_failed_channel_is_retried_and_in_order(configure, logged, backend, start_smtp):
    box = start_smtp()
    report = configure(webhook={"url": backend.url}, email=box.config)
    backend.answer = lambda request: 503
    assert "webhook failed" in report(Problem("a", "Down."))[0]
    box.answer = "451 Later"
    assert len(report(Fine("a"))) == 2
    backend.answer, box.answer = lambda request: 201, "250 OK"
    assert report() == report() == []
    assert [json.loads(body)["severity"] for body in backend.stored] == ["critical", "info"]
    assert (len(logged()), len(box.mails)) == (2, 2)


def test_a_refused_recipient_causes_no_repeats(configure, start_smtp):
    box = start_smtp()
    report = configure(email=box.config | {"to": ["gone@x.test", "b@x.test"]})
    assert "refused gone@x.test" in report(Problem("a", "Down."))[0]
    assert (report(), len(box.mails)) == ([], 1)


def test_text_stays_text(configure, logged, backend, start_smtp):
    box = start_smtp()
    text = "<!channel> *é* & =?utf-8?q?=0A?=\r\nBcc: c@x.test\n.\n\ud800"
    assert configure(webhook={"url": backend.url, "format": "slack"}, email=box.config)(Problem(text, text)) == []
    slack, (mail,) = json.loads(backend.stored[0]), box.mails
    assert ("<" in slack["text"], slack["text"].count("&lt;!channel&gt; *é* &amp;"), slack["mrkdwn"]) == (
        False,
        2,
        False,
    )
    assert (mail["Bcc"], "\n" in mail["Subject"], mail.get_content_type()) == (None, False, "text/plain")
    assert mail.get_content().startswith("<!channel> *é* &")
    assert [line["message"] for line in logged()] == [text]


def test_a_webhook_fails_without_showing_its_url(configure, backend, tmp_path, caplog):
    (tmp_path / "url").write_text(f"{backend.url}/s3cr3t\n")
    report = configure(webhook={"url_file": "url"}, timeout_seconds=0.5)
    backend.answer = lambda request: (302, {"Location": "/s3cr3t/login"}, b"s3cr3t")
    assert "answered 302" in report(Problem("a", "Down."))[0]
    released = threading.Event()
    backend.answer = lambda request: released.wait(30) and 500
    assert "timed out" in report()[0]
    released.set()
    (tmp_path / "url").write_text(f"{backend.url}/s3cr3t x")
    assert "URL must be" in report()[0]
    assert len(caplog.records) == 3
    assert "s3cr3t" not in caplog.text + (tmp_path / "state/alerts-alerts.json").read_text()


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_tls_is_verified_and_the_login_works(configure, tls, security, start_smtp, start_backend, tmp_path):
    def authenticate(server, session, envelope, mechanism, login):
        return AuthResult(success=login == (b"me", b"s3cr3t"), handled=False)

    context = {"tls_context" if security == "starttls" else "ssl_context": tls}
    box, hook = start_smtp(authenticator=authenticate, auth_require_tls=False, **context), start_backend(tls)
    mail = box.config | {"security": security, "username": "me", "password_file": "password"}
    (tmp_path / "password").write_text("wrong\n")
    failures = configure(email=mail, webhook={"url": hook.url})(Problem("a", "Down."))
    assert ["certificate verify failed" in failure for failure in failures] == [True, True]
    report = configure(email=mail | {"ca_cert": "ca.pem"}, webhook={"url": hook.url, "ca_cert": "ca.pem"})
    assert "login was refused" in report()[0]
    (tmp_path / "password").write_text("s3cr3t\n")
    assert (report(), len(box.mails), len(hook.stored)) == ([], 1, 1)


def test_concurrent_reports_alert_once(configure, backend):
    report = configure(webhook={"url": backend.url})
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(report, [Problem("a", "Down.")] * 8)) == [[]] * 8
    assert len(backend.stored) == 1


def test_alerts_go_out_without_state(configure, tmp_path, capsys):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/alerts-alerts.json").write_text('{"format": 1, "open": 3}')
    assert "damaged" in configure(log_file=None)(Problem("a", "Down."))[0]
    assert "Cannot keep state" in configure(log_file=None, state_dir="alerts.json")(Problem("a", "Down."))[0]
    assert capsys.readouterr().err.count('"message": "Down."') == 2


def test_waiting_alerts_are_bounded(configure, logged, monkeypatch):
    monkeypatch.setattr(alerter, "MAX_PENDING", 2)
    failures = configure(log_file="missing/log")(*[Problem(source, "x" * 9000) for source in "abc"])
    assert "Gave up the 1 oldest" in failures[-1]
    configure()()
    assert [(line["source"], len(line["message"])) for line in logged()] == [("b", 2000), ("c", 2000)]


MAIL = {"host": "127.0.0.1", "sender": "a@x.test", "to": ["b@x.test"]}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"slack": {}}, "unknown key 'slack'"),
        ({"name": "../a"}, "name may hold"),
        ({"webhook": "https://x.test/s3cr3t"}, "must be a JSON object"),
        ({"webhook": {"url": "ftp://x.test/s3cr3t"}}, "URL must be"),
        ({"webhook": {"url_file": "https://x.test/s3cr3t"}}, "not a URL"),
        ({"email": MAIL | {"to": "b@x.test"}}, "must be a list"),
        ({"email": MAIL | {"to": ["b@x.test\nBcc: c@x.test"]}}, "bare addresses"),
        ({"email": MAIL | {"password": "s3cr3t"}}, "unknown key 'password'"),
        (
            {"email": MAIL | {"host": "x.test", "username": "me", "password_file": "p", "security": "none"}},
            "in the clear",
        ),
    ],
)
def test_wrong_settings_are_refused(configure, settings, words):
    with pytest.raises(ConfigError, match=words) as raised:
        configure(**settings)()
    assert "s3cr3t" not in str(raised.value)
