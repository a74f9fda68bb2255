"""The secrets and records of two test hosts that commit 21ebaee deployed. Only the images' names were changed."""

import json
from pathlib import Path

import pytest
from cryptography.fernet import Fernet

from ansible_collections.lineage.stack.plugins.module_utils.host import secret_store
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import database_probe, marquez_version
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import memory as host_memory
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.hosts import Stack
from ansible_collections.lineage.stack.plugins.plugin_utils.model import secrets

STATE = "var/lib/lineage-stack"
AIRFLOW = {
    "versions": {"airflow_version": "3.3.2"},
    "database": "127.0.0.1:5432/airflow",
    "dags": ["workload.py"],
    "declared": [],
    "running": True,
}
MARQUEZ = {
    "versions": {"marquez_image": "marquezproject/marquez:0.51.1", "marquez_db_image": "postgres:16"},
    "database": "marquez in /var/lib/marquez",
}


@pytest.fixture
def unpack(tmp_path):
    def unpack(name):
        for relative, file in json.loads(Path(__file__).with_name(f"{name}.json").read_text()).items():
            path = tmp_path / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(file["link"]) if "link" in file else path.write_text(file["text"])
        return tmp_path

    return unpack


@pytest.mark.parametrize("component", ["airflow", "marquez"])
def test_every_secret_is_read_and_none_is_made_anew(unpack, monkeypatch, component):
    folder = unpack(component) / STATE / "secrets"
    monkeypatch.setattr(secret_store.paths, "SECRETS", folder)
    stored = {path.name: path.read_text().strip() for path in folder.iterdir()}
    host = Stack({"airflow": ["one"], "marquez": ["one"]}, lambda name: {}).host("one")
    found = secret_store.reconcile(
        getattr(secrets, component)(host)["wanted"], [], generate=True, optional=False, check_mode=False
    )
    assert (found["changed"], found["secrets"]) == (False, stored)
    if component == "airflow":
        Fernet(found["secrets"]["airflow_fernet_key"])


@pytest.mark.parametrize(("component", "held"), [("airflow", AIRFLOW), ("marquez", MARQUEZ)])
def test_the_host_says_what_it_holds(unpack, component, held):
    memory = host_memory.recall(root=unpack(component))
    assert (memory[component], memory["installation"]) == (held, None)


def test_it_still_does_after_an_uninstall_unless_the_data_went_too(unpack):
    root = unpack("airflow")
    host_memory.keep(root, forget_databases=False)
    (root / "opt/airflow/current").unlink()
    host_memory.keep(root, forget_databases=False)
    assert host_memory.recall(root=root)["airflow"] == AIRFLOW | {"running": False}
    host_memory.keep(root, forget_databases=True)
    assert host_memory.recall(root=root)["airflow"] is None


def test_the_image_on_record_is_no_upgrade(unpack):
    record = unpack("marquez") / STATE / "marquez-image.json"
    image = json.loads(record.read_text())
    found = marquez_version.reconcile(image["name"], image["id"], accept=False, check_mode=False, record=record)
    assert (found["changed"], found["upgrade"]) == (False, False)


def test_marquezs_folder_has_data_only_under_the_name_on_record(tmp_path):
    def is_filled(name):
        return database_probe.is_filled({"folder": str(tmp_path), "name": name}, MARQUEZ["database"])

    assert is_filled("marquez") is False
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres/PG_VERSION").write_text("16\n")
    assert (is_filled("marquez"), is_filled("other")) == (True, None)
