"""Folders that look like a Spark and a Trino, and the roles' way from an inventory to the modules."""

import hashlib
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.producers import additions
from ansible_collections.lineage.stack.plugins.module_utils.producers.spark import listener as spark
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import catalogs
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import listener as trino
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import server as trino_server
from ansible_collections.lineage.stack.plugins.plugin_utils import registry
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.hosts import Stack
from ansible_collections.lineage.stack.plugins.plugin_utils.validation import validate
from lineage_agent import certificates

CATALOG = {"catalog": {"url": "https://catalog.example.com/open%20lineage", "token": "t0ken;=#"}}


@pytest.fixture(autouse=True)
def records(tmp_path, monkeypatch):
    monkeypatch.setattr(additions, "RECORDS", tmp_path / "records")
    monkeypatch.setattr(catalogs, "FILE", tmp_path / "trino-catalogs.json")
    return tmp_path / "records"


@pytest.fixture(scope="session")
def java_reads():
    """Each file's entries as java.util.Properties has them: (from UTF-8, from Latin-1)."""
    if not shutil.which("javac"):
        pytest.skip("No JDK is installed")

    def read(paths):
        command = ["java", "-XX:TieredStopAtLevel=1", Path(__file__).with_name("ReadProperties.java"), *paths]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        found = [
            dict([bytes.fromhex(part).decode() for part in entry.split(":")] for entry in line.split())
            for line in lines
        ]
        return list(zip(found[::2], found[1::2], strict=True))

    return read


@pytest.fixture(scope="session")
def ca_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ca") / "tls"
    certificates.ensure(["catalog.example.com"], 1, folder=folder, group=None)
    return str(folder / "ca.pem")


@pytest.fixture(scope="session")
def inventory():
    """Validates an inventory, by default one with only an engine's host and a foreign connection."""

    def check(variables, groups=None):
        groups = groups or {"spark" if "spark_lineage" in variables else "trino_coordinator": ["one"]}
        stack = Stack(groups, lambda name: {"openlineage_connections": CATALOG, **variables})
        stack.plan = validate(stack)
        return stack

    return check


class Engine:
    def __init__(self, home, inventory):
        self.home, self._inventory = home, inventory

    def write(self, name, content=""):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def tree(self):
        return {
            str(path.relative_to(self.home)): (path.stat().st_mode, path.is_file() and path.read_bytes())
            for path in self.home.rglob("*")
        }

    def options(self, role, block):
        stack = self._inventory({role: {"home": str(self.home), **block}})
        assert stack.faults() == []
        return registry.role(role).with_access(stack.host("one"), {})


class FakeSpark(Engine):
    def __init__(self, home, inventory, jar):
        super().__init__(home, inventory)
        self.jar = {"jar": str(jar), "checksum": hashlib.sha256(jar.read_bytes()).hexdigest()}
        self.write("jars/spark-core_2.13-4.0.1.jar")

    def play(self, state="present", check=False, **block):
        options = self.options("spark_lineage", self.jar | block)
        result = spark.reconcile(state, options["listener"], options["source"], None, check)
        if result.get("needs_archive"):
            result = spark.reconcile(state, options["listener"], options["source"], options["source"], check)
        return result


class FakeTrino(Engine):
    def __init__(self, home, inventory):
        super().__init__(home, inventory)
        self.write("lib/io.trino_trino-spi-476.jar")
        self.write("plugin/openlineage/io.trino_trino-openlineage-476.jar")
        self.write("etc/config.properties", "coordinator=true\nhttp-server.http.port=8081\n")

    def play(self, state="present", check=False, **block):
        options = self.options("trino_lineage", block)
        return trino.reconcile(state, options["listener"], options["service"], check)


@pytest.fixture
def fake_spark(tmp_path, inventory):
    with zipfile.ZipFile(tmp_path / "listener.jar", "w") as jar:
        jar.writestr("io/openlineage/spark/agent/OpenLineageSparkListener.class", "")
    return FakeSpark(tmp_path / "spark", inventory, tmp_path / "listener.jar")


@pytest.fixture
def fake_trino(tmp_path, inventory, monkeypatch):
    monkeypatch.setattr(trino_server, "processes", list)
    monkeypatch.setattr(trino_server, "unit_account", lambda unit: None)
    return FakeTrino(tmp_path / "trino", inventory)
