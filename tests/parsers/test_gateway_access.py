"""Who may do what through the gateway: a real nginx and its guard, with the role's own files."""

import base64
import grp
import gzip
import http.client
import json
import os
import pwd
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import issuer
import pytest
from servers import connect, program, server

from lineage_agent.delivery.relay import probe
from lineage_agent.delivery.relay.failure import OTHER_NAMESPACE

HOST = "lineage.example.com:5443"
ORIGIN = f"https://{HOST}"
DATASET = "/api/v1/namespaces/postgres%3A%2F%2Fdb/datasets/shop.orders"
FREE, LIMITED = "free-0123456789abcdef", "limited-0123456789abcdef"
NAVIGATE = {"Sec-Fetch-Mode": "navigate"}
TAGS = [f"POST {DATASET}/tags/PII", f"DELETE {DATASET}/fields/a/tags/PII", "POST /api/v1/namespaces/n/jobs/j/tags/T"]
DESCRIPTIONS = ["PUT /api/v1/tags/PII", "PUT /api/v1/namespaces/n"]
DELETIONS = [f"DELETE {DATASET}", "DELETE /api/v1/namespaces/n/jobs/j", "DELETE /api/v1/namespaces/n"]
FALSIFYING = [
    f"PUT {DATASET}",
    "PUT /api/v1/namespaces/n/jobs/j",
    "POST /api/v1/jobs/runs/r/complete",
    "PATCH /api/v1/x",
]
DISGUISED = [f"DELETE {DATASET}/tags/{end}" for end in ("..", "%2e%2E", "..;", "a%2F..%2F..", ".")]
DISGUISED += [f"DELETE {DATASET}{mark}/tags/PII" for mark in "?#;"]


class Marquez(BaseHTTPRequestHandler):
    def note(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.heard.append((f"{self.command} {self.path}", self.headers, body))
        self.send_response(201 if self.command == "POST" else 200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_POST = do_PUT = do_DELETE = do_PATCH = note

    def log_message(self, *_):
        pass


class Gateway:
    def __init__(self, path, heard, folder):
        self.path, self.heard, self.folder = path, heard, folder

    def ask(self, line, headers=None, body=None):
        with closing(http.client.HTTPConnection("gateway")) as connection:
            connection.sock = connect(self.path)
            connection.request(*line.split(), body, {"Host": HOST, **(headers or {})})
            answer = connection.getresponse()
            answer.text = answer.read().decode()
            return answer

    def begin(self, target="/"):
        """The query for the issuer, and the browser's cookie."""
        answer = self.ask(f"GET {target}", NAVIGATE)
        assert answer.getheader("Location").startswith(f"{issuer.URL}/authorization?")
        return dict(parse_qsl(urlsplit(answer.getheader("Location")).query)), cookie_of(answer)

    def finish(self, query, cookie, **claims):
        code = json.dumps({"sub": "s", "nonce": query["nonce"], "email": "é@example.com", "groups": "all"} | claims)
        return self.ask(f"GET /oauth/callback?{urlencode({'code': code, 'state': query['state']})}", cookie)

    def session(self, *groups):
        return cookie_of(self.finish(*self.begin(), groups=groups)) | {"Origin": ORIGIN, "Sec-Fetch-Mode": "cors"}

    def passes(self, lines, headers):
        """Those that reach Marquez."""
        self.heard.clear()
        statuses = {self.ask(line, headers).status for line in lines}
        assert statuses <= {200, 201, 401, 403}
        return [line for line, _, _ in self.heard]

    def post(self, token, body, **headers):
        self.heard.clear()
        body = body if isinstance(body, bytes) else json.dumps(body)
        return self.ask("POST /api/v1/lineage", {"Authorization": f"Bearer {token}", **headers}, body)


def cookie_of(answer):
    return {"Cookie": "other={odd; " + answer.getheader("Set-Cookie").partition(";")[0]}


@pytest.fixture(scope="module")
def gateway(render, tmp_path_factory):
    trust = tmp_path_factory.mktemp("issuer")
    proxy, marquez = issuer.start(trust), ThreadingHTTPServer(("127.0.0.1", 0), Marquez)
    marquez.heard = []
    threading.Thread(target=marquez.serve_forever, daemon=True).start()
    user, group = pwd.getpwuid(os.getuid()).pw_name, grp.getgrgid(os.getgid()).gr_name
    variables = {
        "own_group": group,
        "stack_proxy": f"http://127.0.0.1:{proxy.server_port}",
        "marquez_port": marquez.server_port,
        "marquez_web_enabled": False,
        "gateway_hostname": "Lineage.example.com",
        "airflow_oidc": {"issuer": issuer.URL, "client_id": "airflow", "client_secret": "secret"},
        "gateway_groups": {"readers": ["all"], "editors": ["stewards"], "admins": ["platform"]},
        "gateway_producers": {"free": FREE, "team.a": {"token": [LIMITED], "namespaces": ["a", "a-*"]}},
    }
    folder = render("guarded.yml", "marquez", variables)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = "{}:{}".format(*free.getsockname())

    def command(path):
        text = re.sub(r" +ssl_.*\n", "", (folder / "nginx.conf").read_text())
        moved = {
            "listen 5443 ssl;": f"listen unix:{path};",
            "user lineage-gateway;": f"user {user} {group}; daemon off;",
            "syslog:server=unix:/dev/log,tag=lineage_gateway,nohostname": f"{folder}/log",
            "unix:/run/lineage-gateway-guard.sock:": address,
            **dict.fromkeys(("/run/lineage-gateway", "/etc/lineage-gateway"), str(folder)),
        }
        for there, here in moved.items():
            assert there in text
            text = text.replace(there, here)
        (folder / "nginx.conf").write_text(text)
        return [program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]

    guard = [sys.executable, "-m", "lineage_agent", "guard", "--config", folder / "guard.json", "--listen", address]
    environment = {"SSL_CERT_FILE": str(trust / "ca.pem"), "PYTHONPATH": str(Path(__file__).parents[2] / "agent/src")}
    with subprocess.Popen(guard, env=environment) as process, server(command) as path:
        try:
            found = Gateway(path, marquez.heard, folder)
            while found.ask("GET /oauth/logout").status != 200:
                assert process.poll() is None
                time.sleep(0.05)
            yield found
        finally:
            process.terminate()


def test_a_browser_goes_to_the_issuer_and_returns_to_its_page(gateway):
    query, cookie = gateway.begin("//elsewhere.example/page?a=b")
    assert (query["redirect_uri"], query["code_challenge_method"]) == (f"{ORIGIN}/oauth/callback", "S256")
    answer = gateway.finish(query, cookie)
    assert answer.getheader("Location") == f"{ORIGIN}//elsewhere.example/page?a=b"
    assert answer.getheader("Set-Cookie").endswith("Path=/; Secure; HttpOnly; SameSite=Lax")
    assert gateway.passes([f"GET {DATASET}"], cookie_of(answer)) == [f"GET {DATASET}"]
    assert gateway.heard[0][1]["Cookie"] is None
    gateway.ask("GET /oauth/logout")  # nginx logs after it has answered
    assert '"reader":"%C3%A9@example.com"' in (gateway.folder / "log").read_text()


def test_a_browser_that_came_by_another_name_goes_to_the_registered_one_first(gateway):
    assert gateway.ask("GET /a", NAVIGATE | {"Host": "10.0.0.1:5443"}).getheader("Location") == f"{ORIGIN}/a"


def test_only_a_script_is_asked_for_a_password_and_it_can_only_read(gateway):
    asked = [gateway.ask("GET /", headers) for headers in ({}, {"Sec-Fetch-Mode": "cors"})]
    assert [(one.status, one.getheader("WWW-Authenticate")) for one in asked] == [
        (401, 'Basic realm="Marquez"'),
        (401, None),
    ]
    right, wrong = (
        {"Authorization": f"Basic {base64.b64encode(login).decode()}"} for login in (b"admin:one", b"admin:x")
    )
    assert gateway.passes(["GET /", *TAGS, *DELETIONS], right) == ["GET /"]
    assert gateway.passes(["GET /", *TAGS], wrong) == []


@pytest.mark.parametrize(
    ("group", "allowed"),
    [("all", []), ("stewards", TAGS + DESCRIPTIONS), ("platform", TAGS + DESCRIPTIONS + DELETIONS)],
)
def test_each_role_may_do_its_own_and_nobody_may_falsify(gateway, group, allowed):
    lines = ["GET /", *TAGS, *DESCRIPTIONS, *DELETIONS, *FALSIFYING, *DISGUISED, "POST /api/v1/lineage"]
    assert gateway.passes(lines, gateway.session("unknown", group)) == ["GET /", *allowed]


def test_a_change_must_come_from_the_gateways_own_pages(gateway):
    session = gateway.session("platform")
    for origin in ("", "null", "https://lineage.example.com:8443"):
        assert gateway.passes(TAGS + DELETIONS, session | {"Origin": origin}) == []


def test_a_client_cannot_speak_for_nginx(gateway):
    claimed = {"X-Method": "GET", "X-Target": "/", "X-Producer": "free", "X-Person": "admin"}
    assert gateway.passes([*DELETIONS, "POST /_guard/event"], gateway.session("all") | claimed) == []
    assert gateway.ask("GET /_guard/check", gateway.session("all")).status == 404
    assert gateway.post(LIMITED, {"job": {"namespace": "b"}}, **claimed).status == 403


@pytest.mark.parametrize(
    ("claims", "status", "cause"),
    [
        ({"groups": ["sales"]}, 403, "é@example.com is in no group of gateway_groups"),
        ({"nonce": "another"}, 502, "wrong nonce"),
        ({"aud": "another"}, 502, "wrong audience"),
        ({"aud": ["airflow", "another"], "azp": "another"}, 502, "wrong audience"),
        ({"iss": "https://another.invalid"}, 502, "wrong issuer"),
        ({"exp": 1}, 502, "wrong expiry"),
    ],
)
def test_a_wrong_token_gives_no_session(gateway, claims, status, cause):
    answer = gateway.finish(*gateway.begin(), **claims)
    assert (answer.status, answer.getheader("Set-Cookie")) == (status, None)
    assert cause in answer.text


def test_a_login_holds_only_in_the_browser_that_began_it_and_its_state_is_no_session(gateway):
    (query, cookie), (_, another) = gateway.begin(), gateway.begin()
    assert [gateway.finish(query, other).status for other in ({}, another)] == [400, 400]
    assert gateway.finish(query, cookie, sub="refused").status == 302  # at the userinfo endpoint
    for forged in (query["state"], gateway.session("all")["Cookie"].partition("-session=")[2][:-8]):
        assert gateway.passes(["GET /"], {"Cookie": f"__Host-lineage-gateway-session={forged}"}) == []


@pytest.mark.parametrize("namespace", ["a", "a-dev"])
def test_a_limited_token_posts_to_its_namespaces(gateway, namespace):
    event = {"job": {"namespace": namespace, "name": "é\ud800"}, "count": 10**30}
    for body, headers in ((event, {}), (gzip.compress(json.dumps(event).encode()), {"Content-Encoding": "gzip"})):
        assert gateway.post(LIMITED, body, **headers).status == 201
        assert [(line, json.loads(sent)) for line, _, sent in gateway.heard] == [("POST /api/v1/lineage", event)]


@pytest.mark.parametrize(
    "job", [{"namespace": "b"}, {"namespace": "A"}, {"namespace": ["a"]}, {"namespace": "ab"}, None]
)
def test_a_limited_token_posts_nowhere_else(gateway, job):
    answer = gateway.post(LIMITED, {"job": job})
    assert (answer.status, gateway.heard) == (403, [])
    assert OTHER_NAMESPACE in answer.text
    assert gateway.post(FREE, {"job": job}).status == 201


def test_marquez_gets_only_what_was_checked(gateway):
    assert gateway.post(LIMITED, b'{"job": {"namespace": "b"}, "job": {"namespace": "a"}}').status == 201
    assert gateway.heard[0][2] == b'{"job": {"namespace": "a"}}'
    assert gateway.post(LIMITED, json.loads(probe.synthetic()) | {"outputs": [{"name": "t"}]}).status == 201
    assert b"outputs" not in gateway.heard[0][2]
    assert [gateway.post(LIMITED, body).status for body in (b"[]", b"\xff", b"[" * 100_000)] == [400] * 3
    assert gateway.passes(["GET /", *TAGS], {"Authorization": f"Bearer {LIMITED}"}) == []
