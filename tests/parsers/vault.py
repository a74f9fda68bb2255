"""A Vault with a KV engine of each version, a token and an AppRole. TEST_VAULT names a real `vault` program.

Otherwise a stand-in gives that program's answers to the few requests that Airflow and the check make.
"""

import json
import os
import subprocess
import threading
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from test_in_airflow import free_port, listens
from test_runs_with_scheduler import until

# Airflow would replace $HOME in an option.
TOKEN, ROLE, SECRET = "MADEUP-vault-token", "MADEUP-role", "MADEUP-$HOME-%s"
MOUNTS = {"secret": "2", "old": "1"}
ALLOWED = ("secret/data/airflow/", "old/airflow/")


@contextmanager
def serving(secrets, home):
    stored = {name: {"conn_uri" if "/connections/" in name else "value": value} for name, value in secrets.items()}
    with (_real if os.environ.get("TEST_VAULT") else _stand_in)(stored, home) as port:
        yield f"http://127.0.0.1:{port}"


@contextmanager
def _real(stored, home):
    port = free_port()

    def post(path, body):
        url, headers = f"http://127.0.0.1:{port}/v1/{path}", {"X-Vault-Token": "root"}
        urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)).close()

    command = [os.environ["TEST_VAULT"], "server", "-dev", "-dev-root-token-id=root"]
    command.append(f"-dev-listen-address=127.0.0.1:{port}")
    log = home / "vault.log"
    with log.open("w") as out, subprocess.Popen(command, env={"HOME": home}, stdout=out, stderr=out) as process:
        try:
            until(lambda: listens(port) and "Root Token" in log.read_text(), log.read_text)
            policy = {"path": {f"{path}*": {"capabilities": ["read"]} for path in ALLOWED}}
            post("sys/policies/acl/airflow", {"policy": json.dumps(policy)})
            post("sys/mounts/old", {"type": "kv", "options": {"version": "1"}})
            post("auth/token/create", {"id": TOKEN, "policies": ["airflow"]})
            post("sys/auth/approle", {"type": "approle"})
            post("auth/approle/role/airflow", {"token_policies": ["airflow"], "role_id": ROLE})
            post("auth/approle/role/airflow/custom-secret-id", {"secret_id": SECRET})
            for name, data in stored.items():
                post(f"secret/data/{name}", {"data": data})
            yield port
        finally:
            process.terminate()


@contextmanager
def _stand_in(stored, _home):
    def answer(path, token, body):
        if path == "auth/approle/login":
            known = (body["role_id"], body["secret_id"]) == (ROLE, SECRET)
            return (
                (200, {"auth": {"client_token": TOKEN}}) if known else (400, {"errors": ["invalid role or secret ID"]})
            )
        mount = path.removeprefix("sys/internal/ui/mounts/")
        if token != TOKEN or not (path.startswith((*ALLOWED, "auth/token/lookup-self")) or mount in MOUNTS):
            return 403, {"errors": ["permission denied"]}
        if not path.startswith(ALLOWED):
            return 200, {"data": {"type": "kv", "options": {"version": MOUNTS.get(mount)}}}
        data = stored.get(path.removeprefix("secret/data/"))
        return (200, {"data": {"data": data}}) if data else (404, {"errors": []})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
            status, data = answer(self.path.removeprefix("/v1/"), self.headers["X-Vault-Token"], body)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(data).encode())

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
