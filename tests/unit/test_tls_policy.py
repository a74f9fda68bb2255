"""One TLS policy: every client, of the agent and of the modules, takes and refuses the same certificates."""

import json
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import pythons
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink

from ansible_collections.lineage.stack.plugins.module_utils.host import http
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.releases.package_index import Index
from ansible_collections.lineage.stack.plugins.module_utils.verify import service as proof_web
from ansible_collections.lineage.stack.plugins.module_utils.verify.clock import Deadline
from ansible_collections.lineage.stack.plugins.module_utils.verify.errors import BrokenHop, Hop
from lineage_agent.alerts import AlertConfig, Alerter, Email, Problem, Webhook
from lineage_agent.base.web import Endpoint
from lineage_agent.delivery.relay.backend import Backend
from lineage_agent.graph.catalog import Catalog, CatalogError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:aiosmtpd")

ROOT = Path(__file__).parents[2]
SOUND_CA = ("basicConstraints=critical,CA:true", "keyUsage=critical,keyCertSign")
# The server's certificate, the CA that the client is given, and why that is refused.
CASES = {
    "an intermediate CA alone": ("under-middle", "middle", None),
    "a CA without critical constraints": ("under-lax", "lax", None),
    "a wrong name": ("misnamed", "root", "mismatch"),
    "another CA": ("under-lax", "root", "unable to get local issuer"),
}


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    folder = tmp_path_factory.mktemp("issued")
    (folder / "openssl.cnf").touch()

    def issue(name, issuer, *extensions):
        command = "openssl req -x509 -config openssl.cnf -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
        command += f" -days 1 -subj /CN={name} -keyout {name}.key -out {name}.pem"
        command += f" -CA {issuer}.pem -CAkey {issuer}.key" if issuer else ""
        command += "".join(f" -addext {extension}" for extension in extensions)
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)

    issue("root", None, *SOUND_CA)
    issue("middle", "root", *SOUND_CA)
    issue("lax", None, "basicConstraints=CA:true")
    issue("under-middle", "middle", "subjectAltName=IP:127.0.0.1")
    issue("under-lax", "lax", "subjectAltName=IP:127.0.0.1")
    issue("misnamed", "root", "subjectAltName=DNS:other.test")
    return folder


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests += 1
        if self.server.requests <= self.server.unanswered:
            self.rfile.read()  # until the client gives up
            return
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(issued, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    started = []

    def start(certificate):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.tls, server.requests, server.unanswered = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), 0, 0
        server.tls.load_cert_chain(issued / f"{certificate}.pem", issued / f"{certificate}.key")
        server.socket = server.tls.wrap_socket(server.socket, server_side=True)
        server.url = f"https://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        started.append(server)
        return server

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


def relay(server, ca, _folder):
    backend = Backend(Endpoint.parse(server.url, "--url"), 10, ca_cert=ca)
    failure = backend.post(b"{}")
    backend.close()
    return failure and failure.message


def catalog(server, ca, _folder):
    try:
        Catalog(server.url, ca_cert=ca).get("namespaces")
    except CatalogError as error:
        return str(error)


def alert(folder, **channel):
    return "".join(Alerter(AlertConfig(state_dir=folder, log_file=folder / "log", **channel)).report(Problem("a", "b")))


def webhook(server, ca, folder):
    return alert(folder, webhook=Webhook(url=server.url, ca_cert=ca))


def mail(server, ca, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    smtp = Controller(Sink(), "127.0.0.1", port, server_hostname="x.test", tls_context=server.tls)
    smtp.start()
    try:
        return alert(folder, email=Email(host="127.0.0.1", port=port, sender="a@x.test", to=["b@x.test"], ca_cert=ca))
    finally:
        smtp.stop()


def proof(server, ca, _folder):
    client = proof_web.Service("marquez", {"url": server.url, "ca_cert": ca.read_text()}, Hop.MARQUEZ, deadline())
    try:
        client.request("GET", "/")
    except BrokenHop as error:
        return str(error)


def deadline():
    return Deadline(60)


def uv_download(server, ca, _folder):
    """Its CA is stack_ca_cert, which joins the system's."""
    forget = http.tls_context.cache_clear
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(ca))
        forget()
        try:
            Index({"no_proxy": "*"}).download(f"{server.url}/uv.whl", None)
        except TaskError as error:
            return str(error)
        finally:
            forget()


@pytest.mark.parametrize("client", [relay, catalog, webhook, mail, proof, uv_download])
@pytest.mark.parametrize("case", CASES)
def test_every_client_judges_a_certificate_alike(serve, issued, tmp_path, case, client):
    certificate, ca, reason = CASES[case]
    server = serve(certificate)
    refusal = client(server, issued / f"{ca}.pem", tmp_path)
    if reason:
        assert (reason in refusal, server.requests) == (True, 0), refusal
    else:
        assert not refusal


BOTH_SIDES = """
import json, socket, ssl, sys
from host import http
from lineage_agent.base import web

def takes(context):
    try:
        context.wrap_socket(socket.create_connection(("127.0.0.1", int(sys.argv[1]))), server_hostname="127.0.0.1")
    except ssl.SSLCertVerificationError:
        return False
    return True

ca = sys.argv[2]
contexts = [web.tls_context(ca), http.tls_context(ca), ssl.create_default_context(cafile=ca)]
print(json.dumps(list(map(takes, contexts))))
"""


@pytest.mark.parametrize("case", CASES)
def test_the_policy_is_the_same_on_a_python_with_strict_defaults(serve, issued, case):
    if not (python := pythons.find("3.13", "3.14")):
        pytest.skip("needs Python 3.13 or 3.14, on PATH or in pyenv")
    certificate, ca, reason = CASES[case]
    command = [python, "-Bc", BOTH_SIDES, str(serve(certificate).server_port), issued / f"{ca}.pem"]
    paths = {"PYTHONPATH": f"{ROOT}/agent/src:{ROOT}/plugins/module_utils"}
    agent, modules, pythons_own = json.loads(subprocess.check_output(command, env=paths))
    assert agent == modules == (not reason)
    assert not (pythons_own and ca == "lax")


@pytest.mark.parametrize("unanswered", [1, 2])
def test_the_proof_repeats_a_request_that_timed_out_once(serve, issued, monkeypatch, unanswered):
    monkeypatch.setattr(proof_web, "MAX_REQUEST_SECONDS", 1.5)
    server = serve("under-middle")
    server.unanswered = unanswered
    refusal = proof(server, issued / "middle.pem", None)
    assert server.requests == 2
    assert "does not answer" in refusal if unanswered == 2 else not refusal
