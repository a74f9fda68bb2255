"""Inventories made of plain dicts, validated and then derived as far as a play derives them."""

import copy
from dataclasses import dataclass

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils import registry, validation
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.hosts import Stack
from ansible_collections.lineage.stack.plugins.plugin_utils.model import secrets
from lineage_agent import certificates

LAYOUTS = {
    "single": {"airflow": ["one"], "marquez": ["one"]},
    "bare": {"airflow": ["one"]},
    "apart": {"airflow": ["one"], "marquez": ["lineage"]},
    "cluster": {
        "airflow_db": ["db"],
        "airflow_scheduler": ["one"],
        "airflow_webserver": ["web"],
        "airflow_worker": ["worker"],
        "marquez": ["lineage"],
    },
}


@dataclass
class Validated:
    stack: Stack
    plan: dict

    @property
    def faults(self):
        return self.stack.faults()

    def view(self, role, view="settings", host="one", **inputs):
        return getattr(registry.role(role), view)(self.stack.host(host), **inputs)

    def read(self, component):
        """What the secrets module answers on the host that keeps them."""
        topology = self.stack.topology
        if component == "marquez" and not topology.marquez:
            return {}
        wanted = getattr(secrets, component)(self.stack.host(topology.members[0]))["wanted"]
        values = {item["name"]: item.get("value") or f"generated-{item['name']}" for item in wanted}
        return {"secrets": values, "earlier": {}, "ca_cert": "the host's CA\n"}

    def runtime(self, host="one"):
        return self.view("airflow", "runtime", host, keys=self.read("airflow"), gateway=self.read("marquez"), api={})

    def everything(self):
        """Every view that site.yml asks for, by host and role."""
        found = {}
        for host, roles in self.plan.items():
            found |= {(host, role): self.view(role, host=host) for role in roles}
            if "airflow" in roles:
                found[host, "runtime"] = self.runtime(host)
                for name, recipe in self.view("airflow", "recipes", host).items():
                    found[host, f"{name}'s requirements"] = recipe["asked"]
            if "openlineage" in roles:
                found[host, "relays"] = self.view("openlineage", "with_access", host, gateway=self.read("marquez"))
        host = next(iter(self.plan))
        found["proof"] = self.view("lineage_verify", host=host)
        if found["proof"]["coverage"]["runs"]:
            inputs = {"keys": self.read("airflow"), "marquez": self.read("marquez")}
            found["request"] = self.view("lineage_verify", "request", host, **inputs)
        return found


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """An inventory's folder, with DAGs and the files of two unrelated CAs."""
    path = tmp_path_factory.mktemp("project") / "inventories" / "prod"
    (path / "dags").mkdir(parents=True)
    for name in ("tls", "other"):
        certificates.ensure(["lineage.example.com"], 1, folder=path / name, group=None)
    (path / "notes.txt").write_text("not a certificate\n")
    (path / "binary.der").write_bytes(b"\x30\x82\xff\xfe")
    return path


@pytest.fixture(scope="session")
def validate(folder):
    def validate(variables=None, groups="single", hosts=None, installed=None):
        common = {"inventory_dir": str(folder), **(variables or {})}
        if groups == "bare" and "connection" not in str(variables):
            common.setdefault("lineage_verify_enabled", False)

        def variables_of(name):
            return copy.deepcopy(common | (hosts or {}).get(name, {}))

        stack = Stack(LAYOUTS[groups] if isinstance(groups, str) else groups, variables_of, installed=installed)
        return Validated(stack, validation.validate(stack))

    return validate


@pytest.fixture(scope="session")
def accept(validate):
    def accept(*arguments, **more):
        validated = validate(*arguments, **more)
        assert validated.faults == []
        return validated

    return accept
