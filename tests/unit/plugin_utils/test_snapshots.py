"""Every view of the example inventories and of those in snapshots/scenarios, against what it was.

After a change that you mean, rewrite the snapshots and review their diff:

    UPDATE_SNAPSHOTS=1 pytest tests/unit/plugin_utils/test_snapshots.py

single_host.txt is complete. The other files list what differs from it, and count the rest.
"""

import copy
import hashlib
import json
import os
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import pytest
import yaml

from ansible_collections.lineage.stack.plugins.plugin_utils import registry
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory import schema, unquoted
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.hosts import Stack
from ansible_collections.lineage.stack.plugins.plugin_utils.model import secrets
from ansible_collections.lineage.stack.plugins.plugin_utils.validation import validate

SNAPSHOTS = Path(__file__).with_name("snapshots")
EXAMPLES = schema.COLLECTION / "examples"
INVENTORIES = {path.parent.name: path for path in schema.COLLECTION.glob("inventories/*/hosts.yml")}
INVENTORIES |= {f"scenario_{path.stem}": path for path in SNAPSHOTS.glob("scenarios/*.yml")}
MEMORY = {"installation": "first", "inventory": None, "airflow": None, "marquez": None, "rolled_back": {}, "copies": []}
KEYS = {"linked": False, "login_keys": ["ssh-ed25519 LOGIN"], "held_keys": [], "host_keys": ["KEY"], "ports": [22]}


def load(path):
    return yaml.safe_load(path.read_text(encoding="utf-8").replace("!unsafe ", ""))


def evaluated(value, variables):
    """These inventories have no template but {{ name }}."""
    if isinstance(value, dict):
        return {key: evaluated(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [evaluated(item, variables) for item in value]
    if isinstance(value, str):
        return re.sub(r"\{\{ ([a-z_]+) \}\}", lambda match: variables.get(match[1], f"the-{match[1]}"), value)
    return value


def read_inventory(path, folder):
    tree, groups, own = load(path), defaultdict(list), defaultdict(dict)
    common = tree.pop("all", {}).get("vars", {})
    for file in path.parent.glob("group_vars/all/vars.yml"):
        common |= load(file)

    def walk(name, group):
        for host, variables in group.get("hosts", {}).items():
            groups[name].append(host)
            own[host] |= group.get("vars", {}) | (variables or {})
        for child in group.get("children", {}).items():
            groups[name] += [host for host in walk(*child) if host not in groups[name]]
        return groups[name]

    for group in tree.items():
        walk(*group)
    common = evaluated(common, common) | {"inventory_dir": str(folder), "lineage_report_path": "/srv/report.html"}

    def stack(**extra):
        return Stack(groups, lambda name: copy.deepcopy(common | own[name] | extra), read_file)

    return stack


def read_file(path):
    return (SNAPSHOTS / "ca.crt" if path.endswith("production-ca.pem") else Path(path)).read_text(encoding="utf-8")


def stored(wanted):
    values = {item["name"]: item.get("value") or f"the-{item['name']}" for item in wanted["wanted"]}
    return {"secrets": values, "earlier": {}, "ca_cert": "the host's CA\n"}


def requests(stack, name, roles):
    """The role, the view and the inputs of all that the playbooks ask for on one host."""
    topology, host = stack.topology, stack.host(name)
    in_play = {"in_play": topology.members}
    keys = stored(registry.role("airflow").keys(host))
    marquez = stored(secrets.marquez(host)) if topology.marquez else {}
    access, proof = ("with_access", {"gateway": marquez}), ("proof", {"marquez": marquez})
    further = {
        "airflow": [("runtime", {"keys": keys, "gateway": marquez, "api": {"ca_cert": "the webserver's CA\n"}})],
        "airflow_existing": [("provider", {"gateway": marquez}), ("request", {"gateway": marquez})],
        "backup": [("link", {"mine": KEYS, "theirs": KEYS})],
        "gateway": [("access", {"values": marquez["secrets"]})] if name in topology.marquez else [],
        "lineage_examples": [("access", {"values": keys["secrets"]})],
        "lineage_monitor": [("marquez_files", {"gateway": marquez}), ("software", {})],
        "marquez": [("firewall", {})],
        "openlineage": [access, ("resend", {}), ("retirement", {})],
        "spark_lineage": [access, proof],
        "trino_lineage": [access, proof, ("service", {})],
    }
    for role in roles:
        yield from ((role, *request) for request in [("settings", {}), *further.get(role, [])])
    yield "stack_state", "settings", in_play
    yield "uninstall", "settings", {}
    yield "restore", "settings", in_play
    if {"airflow", "marquez"} & set(roles):
        yield "rollback", "settings", in_play
        yield "rollback", "upgrade", in_play | {"component": "airflow" if "airflow" in roles else "marquez"}
    if name == topology.members[0]:
        yield "airflow", "keys", {}
        yield "airflow", "canary_manifest", {}
        yield "airflow", "databases", {"values": keys["secrets"]}
        yield "lineage_report", "settings", {}
        yield "lineage_verify", "settings", {}
        yield "lineage_verify", "request", {"keys": keys, "marquez": marquez}
        yield "stack_state", "compared", {"memories": {name: MEMORY}, "restoring": False}


def views(path, folder):
    """The host, the name and the value of each view."""
    stack = read_inventory(path, folder)
    validated = stack()
    plan = validate(validated)
    given = stack(
        restore_airflow="/srv/airflow.tar",
        **({"restore_marquez": "/srv/marquez.tar"} if validated.group("marquez") else {}),
        restore_on_host=True,
        rollback_component="airflow",
        uninstall_remove=["databases", "secrets"],
    )
    for name, roles in plan.items():
        yield name, "roles", roles
        for role, view, inputs in requests(given, name, roles):
            value = unquoted.typed(getattr(registry.role(role), view)(given.host(name), **inputs))
            yield name, f"{role}.{view}", value | {"end": "<now>"} if role == "lineage_report" else value
    yield "all", "warnings", list(validated.warnings)
    assert validated.faults() == given.faults() == []


def derive(path, folder):
    """By view and key, each value with the hosts that have it."""
    found = defaultdict(lambda: defaultdict(list))
    for name, view, value in views(path, folder):
        for label, text in flattened(view, readable(value, folder)):
            found[label][text].append(name.partition(".")[0])
    return {label: values for label, values in found.items() if not is_repeated(label, found)}


def is_repeated(label, found):
    """stack_state adds to stack_host's settings."""
    return label.startswith("stack_state.") and found.get(label.replace("stack_state", "stack_host")) == found[label]


@cache
def standins(folder):
    found = {str(folder): "<inventory>", str(schema.COLLECTION): "<collection>", read_file("production-ca.pem"): "<CA>"}
    found[read_file(str(EXAMPLES / "warehouse.sql"))] = "<warehouse.sql>"
    return found | {hashlib.sha256(dag.read_bytes()).hexdigest(): f"<{dag.name}>" for dag in EXAMPLES.glob("dags/*.py")}


def readable(value, folder):
    if isinstance(value, dict):
        return {key: readable(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [readable(item, folder) for item in value]
    if not isinstance(value, str):
        return value
    for text, standin in standins(folder).items():
        value = value.replace(text, standin)
    return {"<json>": json.loads(value)} if value.startswith(("{\n", "[\n")) else value


def flattened(label, value):
    """A value that is too long for a line is taken apart."""
    text = json.dumps(value, sort_keys=True, ensure_ascii=False)
    if len(text) > 100 and (isinstance(value, dict) or (isinstance(value, list) and isinstance(value[0], dict))):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flattened(f"{label}.{key}", item)
    else:
        yield label, text


def rendered(found, known):
    lines, usual = [], defaultdict(Counter)
    for label in sorted(found):
        for text, names in found[label].items():
            if text in known.get(label, ()):
                usual[" ".join(names)][label.partition(".")[0]] += 1
            else:
                lines.append(f"{label} on {' '.join(names)}: {text}")
    return lines + [f"As in single_host, on {names}: {json.dumps(counts)}" for names, counts in usual.items()]


@pytest.mark.parametrize("name", sorted(INVENTORIES))
def test_the_settings_are_as_they_were(name, tmp_path):
    folder = tmp_path / "project" / "inventory"
    (folder / "dags").mkdir(parents=True)
    known = {} if name == "single_host" else derive(INVENTORIES["single_host"], folder)
    lines = rendered(derive(INVENTORIES[name], folder), known)
    snapshot = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    assert lines == snapshot.read_text(encoding="utf-8").splitlines()
