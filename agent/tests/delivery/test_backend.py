import select
import socket
import socketserver
import ssl
import subprocess
import threading

import pytest

from lineage_agent.base.web import Endpoint
from lineage_agent.delivery.relay.backend import Backend
from lineage_agent.delivery.relay.failure import OTHER_NAMESPACE, Blame
from lineage_agent.errors import AgentError


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def connect(request):
    def connect(url, timeout=30, **options):
        client = Backend(Endpoint.parse(url), timeout, **options)
        request.addfinalizer(client.close)
        return client

    return connect


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    for name in ("server", "other"):
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
            f"-subj /CN={name} -addext subjectAltName=IP:127.0.0.1,DNS:catalog.test -keyout {name}.key -out {name}.pem"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def tls_backend(start_backend, certificates):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificates / "server.pem", certificates / "server.key")
    return start_backend(context)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://m.test:5000/", "http://m.test:5000/api/v1/lineage"),
        ("http://m.test:5000/api/v1/lineage/", "http://m.test:5000/api/v1/lineage"),
        ("https://user:secret@m.test/a b?key=secret", "https://m.test/a%20b/api/v1/lineage"),
        ("http://[::1]:5000", "http://[::1]:5000/api/v1/lineage"),
    ],
)
def test_urls(url, expected):
    assert Endpoint.parse(url).public_url == expected


@pytest.mark.parametrize("url", ["m.test:5000", "ftp://m.test:21", "http://", "http://u:secret@m.test:port"])
def test_bad_urls_are_refused_without_being_shown(url):
    with pytest.raises(AgentError, match="--url is no HTTP URL") as error:
        Endpoint.parse(url)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ((302, {"Location": "/login?state=secret"}, b""), "redirect"),
        ((200, {}, b"\n<!DOCTYPE html><title>Log in</title>"), "redirect"),
        (401, "unauthorized"),
        (403, "unauthorized"),
        (404, "not_found"),
        (429, "throttled"),
        ((500, {}, b"the header was Bearer secret" + b"x" * 100_000), "server_error"),
    ],
)
def test_answers_that_are_no_delivery(backend, connect, tmp_path, answer, kind):
    (tmp_path / "token").write_text("secret\n")
    client = connect(backend.url, token_file=tmp_path / "token")
    backend.answer = lambda _: answer
    failure = client.post(b"{}")
    assert (failure.kind, len(backend.requests)) == (kind, 1)
    assert "secret" not in failure.message
    backend.answer = lambda _: 201
    assert client.post(b"{}") is None


def test_retry_after(backend, connect):
    backend.answer = lambda _: (429, {"Retry-After": 7}, b"")
    assert connect(backend.url).post(b"{}").retry_after == 7


def test_a_closed_port_and_a_silent_one(connect):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        client = connect(f"http://127.0.0.1:{server.getsockname()[1]}", timeout=0.05)
        assert client.post(b"{}").kind == "unreachable"
        server.listen()
        failure = client.post(b"{}")
    assert (failure.kind, failure.may_still_land) == ("timeout", True)


def test_the_connection_is_kept_and_quietly_replaced_when_the_server_drops_it(backend, connect):
    client = connect(backend.url)
    assert [client.post(b"1"), client.post(b"2")] == [None, None]
    assert backend.requests[0] is backend.requests[1]
    backend.requests[0].connection.shutdown(socket.SHUT_RDWR)
    assert client.post(b"3") is None
    assert backend.stored == [b"1", b"2", b"3"]


def test_a_corrected_token_is_picked_up(backend, connect, tmp_path):
    token = tmp_path / "token"
    token.write_text("wrong")
    backend.answer = lambda request: 201 if request.headers["Authorization"] == "Bearer right" else 401
    client = connect(backend.url, token_file=token)
    token.unlink()
    assert client.post(b"{}").status == 401
    token.write_text("right\n")
    client.post(b"{}")
    assert client.post(b"{}") is None


def test_a_private_ca_is_needed_and_can_be_rotated(tls_backend, connect, certificates, tmp_path):
    assert connect(tls_backend.url).post(b"{}").kind == "tls"
    ca = tmp_path / "ca.pem"
    ca.write_text((certificates / "other.pem").read_text())
    client = connect(tls_backend.url, ca_cert=ca)
    ca.write_text((certificates / "server.pem").read_text())
    assert client.post(b"{}").kind == "tls"
    assert client.post(b"{}") is None


def test_a_private_ca_adds_to_the_public_ones(tls_backend, connect, certificates, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificates / "server.pem"))
    assert connect(tls_backend.url, ca_cert=certificates / "other.pem").post(b"{}") is None


def test_bad_files_are_named(connect, tmp_path):
    file = tmp_path / "file"
    with pytest.raises(AgentError, match="Cannot read --token-file"):
        connect("https://m.test", token_file=file)
    file.write_text("two\nlines")
    with pytest.raises(AgentError, match="one line"):
        connect("https://m.test", token_file=file)
    with pytest.raises(AgentError, match="no readable PEM certificate"):
        connect("https://m.test", ca_cert=file)


def test_https_goes_through_a_tunnel(tls_backend, connect, certificates, monkeypatch):
    heads = []

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            head = b""
            while not head.endswith(b"\r\n\r\n"):
                head += self.request.recv(1)
            heads.append(head)
            with socket.create_connection(tls_backend.server_address) as far:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                peers = {far: self.request, self.request: far}
                while data := (source := select.select(list(peers), [], [])[0][0]).recv(65536):
                    peers[source].sendall(data)

    with socketserver.TCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("https_proxy", f"http://u:p@127.0.0.1:{proxy.server_address[1]}")
        assert connect("https://catalog.test", ca_cert=certificates / "server.pem").post(b"{}") is None
    assert heads[0].startswith(b"CONNECT catalog.test:443 ")
    assert b"Proxy-Authorization: Basic dTpw" in heads[0]
    assert "Proxy-Authorization" not in tls_backend.requests[0].headers


def test_http_goes_through_its_proxy(backend, connect, monkeypatch):
    monkeypatch.setenv("http_proxy", backend.url)
    assert connect("http://catalog.test/x").post(b"{}") is None
    assert backend.requests[0].path == "http://catalog.test/x/api/v1/lineage"


@pytest.mark.parametrize(
    ("host", "direct"), [("a.corp.test", True), ("192.0.2.7", True), ("127.0.0.1", True), ("other.test", False)]
)
def test_no_proxy(monkeypatch, host, direct):
    monkeypatch.setenv("https_proxy", "proxy.test:3128")
    monkeypatch.setenv("no_proxy", ".corp.test, 192.0.2.0/24")
    assert (Endpoint.parse(f"https://{host}:5000").proxy() is None) == direct


def test_the_gateways_refusal_of_a_namespace_is_that_events_fault_alone(backend, connect):
    backend.answer = lambda _: (403, {}, f'{{"error": "{OTHER_NAMESPACE} secret"}}'.encode())
    failure = connect(backend.url).post(b"{}")
    assert (failure.blame, "secret" in failure.message) == (Blame.EVENT, False)
