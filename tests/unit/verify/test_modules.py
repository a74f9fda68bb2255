"""Options, the HTTP client's guards, and the modules as Ansible runs them."""

import json
import os
import ssl
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def run_module(name, arguments):
    process = subprocess.run(
        [sys.executable, ROOT / "library" / f"{name}.py"],
        input=json.dumps({"ANSIBLE_MODULE_ARGS": {k: v for k, v in arguments.items() if v is not None}}),
        env={**os.environ, "PYTHONPATH": str(ROOT / ".collections")},
        capture_output=True,
        text=True,
    )
    return json.loads(process.stdout)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"airflow": {"url": "127.0.0.1:8080"}}, "airflow.url"),
        ({"marquez": {"url": "http://me:hidden@127.0.0.1"}}, "marquez.url"),
        ({"marquez": {"url": "http://127.0.0.1", "token": "hidden\nhidden"}}, "marquez.token"),
        ({"marquez": {"url": "https://127.0.0.1", "ca_cert": "missing.pem"}}, "marquez.ca_cert"),
        ({"marquez": {"url": "http://marquez.invalid", "token": "hidden"}}, "marquez.allow_http"),
        ({"expect": {"inputs": [{"name": "a"}]}}, "expect.inputs"),
        ({"expect": {"columns": {"a.b": "c.d"}}}, "expect.columns"),
        ({"expect": {"tasks": {"copy": {"input": []}}}}, "expect.tasks.copy"),
        ({"worker_concurrency": {"w1": "many"}}, "worker_concurrency.w1"),
        ({"receipts": [{"changed": False}]}, "receipts"),
        ({"timeout": 0}, "timeout"),
    ],
)
def test_bad_options_are_named_even_in_check_mode(stack, fails_at, options, words):
    result = stack.verify(check_mode=True, **options)
    fails_at(result, "options", words)
    assert "hidden" not in result["msg"]


def test_loopback_skips_the_proxy(stack, closed_url, monkeypatch):
    monkeypatch.setenv("http_proxy", closed_url)
    monkeypatch.setenv("no_proxy", "")
    assert stack.verify()["proven"]


def test_a_private_ca_as_path_or_text(server, stack, tmp_path, fails_at):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-out", cert, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cert, key)
    accept = server.get_request

    def accept_tls():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True), address

    server.get_request = accept_tls
    url = stack.url.replace("http:", "https:")
    airflow = {"url": f"{url}/airflow", "token": "t", "ca_cert": str(cert)}
    fails_at(stack.verify(airflow=airflow, marquez={"url": f"{url}/marquez"}), "marquez", "ca_cert")
    assert stack.verify(airflow=airflow, marquez={"url": f"{url}/marquez", "ca_cert": cert.read_text()})["proven"]


def test_secrets_are_masked_but_the_hop_is_not(stack):
    stack.override["health"] = (400, {"echo": "my-token"})
    airflow = {"url": f"{stack.url}/airflow", "username": "u", "password": "airflow", "token": "my-token"}
    result = run_module("openlineage_verify", stack.options(airflow=airflow))
    assert (result["failed"], result["hop"]) == (True, "airflow_api")
    assert "my-token" not in json.dumps(result)
    assert '"password": "airflow"' not in json.dumps(result)


def test_an_engines_proof_does_not_repeat_its_token(stack):
    stack.override["namespaces"] = (400, {"echo": "my-token"})
    marquez = [{"name": "it", "url": f"{stack.url}/marquez", "token": "my-token"}]
    result = run_module("engine_verify", {"engine": "spark", "canary": {}, "namespace": "demo", "marquez": marquez})
    assert (result["failed"], result["hop"]) == (True, "marquez")
    assert '"echo": "********"' in result["msg"]
    assert "my-token" not in json.dumps(result)


def test_one_modules_result_feeds_the_other(stack):
    arguments = {"relays": stack.relays(), "dag_id": "orders", "run_id": "check-1", "host": "w1", "timeout": 0}
    receipts = run_module("openlineage_receipts", arguments)
    result = run_module("openlineage_verify", stack.options(run_id="check-1", receipts=[receipts]))
    assert (result["changed"], result["connections"]) == (False, {"marquez": "stored"})
