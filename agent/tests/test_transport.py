import json
import logging
import re
import ssl
import sys
from types import SimpleNamespace

import pytest
import requests
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import Job, Run, RunEvent, RunState

from lineage_agent import certificates
from lineage_agent.transport import SpoolConfig, SpoolTransport

RUN_ID = "00000000-0000-4000-8000-000000000001"
EVENT = RunEvent(
    eventType=RunState.START, eventTime="2026-01-01T00:00:00Z", run=Run(RUN_ID), job=Job("n", "é"), producer="urn:test"
)


def client(**settings):
    return OpenLineageClient(config={"transport": {"type": "lineage_agent.transport.SpoolTransport", **settings}})


def test_every_output_gets_the_event_whichever_others_fail(spool, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    missing, file = tmp_path / "missing", tmp_path / "events.jsonl"
    client(spools=[str(missing), str(spool)], console=True, file=str(file), url="from another source").emit(EVENT)
    (written,) = spool.glob("queue/*")
    assert json.loads(written.read_text())["job"]["name"] == "é"
    assert file.read_text() == written.read_text() + "\n"
    assert not file.stat().st_mode & 0o007
    assert written.read_text() in caplog.messages
    assert f"Dropped a lineage event for {missing}" in caplog.text


def test_a_file_that_cannot_be_written_is_logged(spool, tmp_path, caplog):
    client(spools=[str(spool)], file=str(tmp_path)).emit(EVENT)
    assert len(list(spool.glob("queue/*"))) == 1
    assert "Dropped a lineage event for the file" in caplog.text


def test_half_a_line_does_not_spoil_the_next(tmp_path):
    file = tmp_path / "events.jsonl"
    file.write_text('{"half')
    client(file=str(file)).emit(EVENT)
    assert json.loads(file.read_text().splitlines()[1])["run"]["runId"] == RUN_ID


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"spools": "/one"}, "list of absolute paths"),
        ({"spools": ["relative"]}, "list of absolute paths"),
        ({"console": "yes"}, "true or false"),
        ({"file": 1}, "absolute path"),
        ({"console": True, "notes": "relative"}, "transport.notes"),
        ({"spool": ["/misspelt"]}, "nowhere to write"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        SpoolConfig.from_dict(settings)


@pytest.mark.parametrize(
    "module",
    [
        "airflow.utils.log.secrets_masker",
        "airflow.sdk.execution_time.secrets_masker",
        "airflow._shared.secrets_masker.secrets_masker",
        "airflow.sdk._shared.secrets_masker.secrets_masker",
    ],
)
def test_what_airflow_learns_late_is_masked_in_every_output_and_names_stay(
    module, spool, tmp_path, backend, monkeypatch, caplog
):
    caplog.set_level(logging.INFO)
    masker = SimpleNamespace(patterns=set(), sensitive_variables_fields=["iban", "name"])
    monkeypatch.setitem(sys.modules, module, SimpleNamespace(_secrets_masker=lambda: masker))
    file = tmp_path / "events.jsonl"
    settings = {"spools": [str(spool)], "file": str(file), "console": True, "http": [{"url": backend.url}]}
    transport = SpoolTransport(SpoolConfig.from_dict(settings))
    masker.patterns |= set(map(re.escape, ["is_a_word", "l4te (s.cret)"]))
    columns = {"fields": {"token_count": {"inputFields": [{"name": "c_is_a_word.src", "field": "iban"}]}}}
    outputs = [{"namespace": "db", "name": "c_is_a_word.dst", "facets": {"columnLineage": columns}}]
    facets = {"sql": {"query": "SELECT 'l4te (s.cret)'"}, "own": {"payee-IBAN": "DE02"}}
    transport.emit({"job": {"name": "j", "facets": facets}, "outputs": outputs})

    masked = {"sql": {"query": "SELECT '***'"}, "own": {"payee-IBAN": "***"}}
    for text in (next(spool.glob("queue/*")).read_text(), file.read_text(), caplog.messages[0], *backend.stored):
        assert json.loads(text) == {"job": {"name": "j", "facets": masked}, "outputs": outputs}
    assert len(backend.stored) == 1


def test_conf_loses_its_texts_when_the_dags_params_are_unknown(tmp_path):
    file = tmp_path / "events.jsonl"
    run = {"dag_id": "unknown", "conf": {"pin": "maybe secret", "more": [{"a": "b"}], "rows": 5}}
    SpoolTransport(SpoolConfig(file=str(file))).emit({"run": {"facets": {"airflowDagRun": {"dagRun": run}}}})
    conf = json.loads(file.read_text())["run"]["facets"]["airflowDagRun"]["dagRun"]["conf"]
    assert conf == {"pin": "***", "more": [{"a": "***"}], "rows": 5}


def test_direct_delivery_verifies_each_backend_and_reports_the_one_that_fails(start_backend, tmp_path):
    certificates.ensure(["127.0.0.1"], 1, folder=tmp_path, group=None)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "host.pem")
    backend = start_backend(context)
    untrusted = {"url": f"{backend.url}/", "retry": {"total": 0}}
    trusted = {"url": f"{backend.url}/a/", "endpoint": "./b/lineage", "ca_cert": str(tmp_path / "ca.pem")}
    with pytest.raises(requests.exceptions.SSLError):
        client(http=[untrusted, trusted | {"auth": {"type": "api_key", "apiKey": "t"}}]).emit(EVENT)
    assert [(sent.path, sent.headers["Authorization"]) for sent in backend.requests] == [("/a/b/lineage", "Bearer t")]


FORKING = """
import os, sys, threading
import openlineage.client
before = set(sys.modules)
from lineage_agent.transport import SpoolConfig, SpoolTransport
print({name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)

transport = SpoolTransport(SpoolConfig([sys.argv[1]], file=sys.argv[2]))
def emit(writer):
    for number in range(15):
        transport.emit({"writer": writer, "number": number, "padding": "x" * 20000})
thread = threading.Thread(target=emit, args=["thread"])
thread.start()
for writer in "abc":
    if not os.fork():
        emit(writer)
        os._exit(0)
thread.join()
for _ in "abc":
    os.wait()
"""


def test_forks_and_threads_share_one_transport_that_imports_no_package(spool, tmp_path, start_python):
    file = tmp_path / "events.jsonl"
    output, errors = start_python("-c", FORKING, spool, file).communicate(timeout=60)
    assert output == "{'lineage_agent'}\n", errors
    for lines in (file.read_text().splitlines(), [path.read_text() for path in sorted(spool.glob("queue/*"))]):
        events = [json.loads(line) for line in lines]
        for writer in ("thread", "a", "b", "c"):
            assert [event["number"] for event in events if event["writer"] == writer] == list(range(15))
