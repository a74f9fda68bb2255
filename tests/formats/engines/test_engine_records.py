"""The records of what was added to Spark, Trino and an existing Airflow, as commit 21ebaee stores them.

Each JSON file here holds the files of one small host, record included, with @ROOT@ for the folder that held them.
"""

import base64
import json
from pathlib import Path

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import systemd
from ansible_collections.lineage.stack.plugins.module_utils.producers import additions
from ansible_collections.lineage.stack.plugins.module_utils.producers.accounts import Account
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing import (
    record,
    restart,
    virtualenv,
)
from ansible_collections.lineage.stack.plugins.module_utils.producers.spark import listener as spark
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import listener as trino
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import server as trino_server


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    monkeypatch.setattr(additions, "RECORDS", tmp_path / "records")
    monkeypatch.setattr(record, "FILE", tmp_path / "record.json")

    def unpack(name):
        for relative, file in json.loads(Path(__file__).with_name(f"{name}.json").read_text()).items():
            path = tmp_path / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            text = file.get("text", "").replace("@ROOT@", str(tmp_path))
            path.write_bytes(base64.b64decode(file["base64"]) if "base64" in file else text.encode())
            path.chmod(int(file["mode"], 8))
        return tmp_path

    return unpack


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_what_was_added_to_spark_is_taken_out(unpack):
    root = unpack("spark")
    assert "spark/conf/lineage-stack-openlineage.yml" in names(root)
    assert spark.reconcile("absent", None, None, None, check_mode=False)["changed"]
    assert names(root) == ["spark/conf/spark-defaults.conf", "spark/jars/spark-core_2.13-4.0.1.jar"]
    assert (root / "spark/conf/spark-defaults.conf").read_text() == "spark.master local\n"


def test_a_trino_that_awaits_its_restart_still_does_and_keeps_its_earlier_files(unpack):
    listener = unpack("trino") / "trino/etc/lineage-stack-listener-1.properties"
    found = additions.Additions("trino_lineage")
    before, after = (trino_server.Process(identity, Account(0, 0), "/no/java", []) for identity in "12")
    assert trino.started_with(found, after) is None
    earlier = additions.wanted_from(trino.started_with(found, before))
    assert b"namespace=first\n" in earlier.files[listener].content()
    assert "namespace=second\n" in listener.read_text()


def test_what_was_added_to_trino_is_taken_out(unpack, monkeypatch):
    root = unpack("trino")
    monkeypatch.setattr(trino_server, "processes", list)
    assert trino.reconcile("absent", None, {"restart": False}, check_mode=False)["changed"]
    assert (names(root / "trino/etc"), names(root / "records")) == (["config.properties"], [])
    assert (root / "trino/etc/config.properties").read_text() == "coordinator=true\nhttp-server.http.port=8081\n"


def test_an_existing_airflows_record_opens_whole(unpack, monkeypatch):
    root = unpack("airflow_existing")
    found = record.Record.load()
    assert (found.airflow["units"], found.spools, found.members) == (["flow.service"], ["marquez"], ["etl"])
    assert found.files == [str(root / "dags/lineage_canary_existing.py")]
    running = {"ActiveState": "active", "InvocationID": "0f3c5e1b9a7d4c2e8b6a1d3f5c7e9b0a"}
    monkeypatch.setattr(systemd, "show", lambda units: dict.fromkeys(units, running))
    assert restart.pending(found) == ["flow.service"]
    virtualenv.remove_packages(found, virtualenv.still_needed(found))
    assert [name.removeprefix("lib/python3.11/site-packages/") for name in names(root / "venv")] == [
        "airflow/__init__.py",
        "airflow/providers/ftp/hook.py",
        "apache_airflow-2.11.2.dist-info/METADATA",
        "apache_airflow-2.11.2.dist-info/RECORD",
    ]
