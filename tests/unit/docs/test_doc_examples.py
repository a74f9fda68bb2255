"""Every YAML block of the README and the docs is an inventory that validates, or tasks that fit their modules."""

import re
import runpy
import shutil
import textwrap
from pathlib import Path

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.lineage.stack.plugins.plugin_utils.inventory import schema
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.topology import GROUPS

ROOT = Path(__file__).parents[3]
SECRET = "A" * 43 + "="  # passes for a password, a token and a Fernet key
FILLERS = {".pub": "age1" + "q" * 58, "deploy_key": r"-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----"}
READERS_OWN_FILES = re.compile(r" names /\S+, which (is missing|holds no bundle)")
ENGINES = {"spark_": "spark", "trino_": "trino_coordinator"}


def filler(template):
    return next((text for word, text in FILLERS.items() if word in template[0]), SECRET)


def blocks(kind):
    found = []
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))):
        text = page.read_text()
        for match in re.finditer(r"(?ms)^ *```ya?ml\n(.*?)^ *```", text):
            filled = re.sub(r"{{.*?}}", filler, match[1])
            block = yaml.safe_load(textwrap.dedent(filled))
            if kind_of(block) == kind:
                line = text.count("\n", 0, match.start()) + 1
                found.append(pytest.param(block, id=f"{page.name}:{line}"))
    assert found
    return found


def kind_of(block):
    if isinstance(block, list):
        return "tasks"
    if any(isinstance(value, dict) and value.keys() & {"hosts", "children", "vars"} for value in block.values()):
        return "inventory"
    prefixes = {name.partition("_")[0] for name in schema.variables()}
    ours = (name.partition("_")[0] in prefixes or schema.nearest(name, schema.variables()) for name in block)
    return "variables" if any(ours) else "another program's file"


def flatten(inventory, inherited, groups, hosts):
    members = []
    for name, group in inventory.items():
        group = group or {}
        own = list(group.get("hosts") or {}) + flatten(group.get("children", {}), inherited, groups, hosts)
        groups.setdefault(name, []).extend(own)
        for host, variables in (group.get("hosts") or {}).items():
            hosts.setdefault(host, {}).update(variables or {})
        inherited.append((name, group.get("vars", {})))
        members += own
    return members


@pytest.fixture(scope="module", autouse=True)
def project(folder):
    for name in ("files", "plugins", "lib"):
        (folder / name).mkdir(exist_ok=True)
    for name in ("company-ca.pem", "production-ca.pem"):
        shutil.copy(folder / "tls/ca.pem", folder / "files" / name)


def assert_sound(validated):
    assert [fault for fault in validated.faults if not READERS_OWN_FILES.search(fault)] == []
    assert not validated.stack.warnings
    if not validated.faults:
        assert validated.everything()


@pytest.mark.parametrize("variables", blocks("variables"))
def test_variables_validate(validate, variables):
    groups = {"airflow": ["one"], "marquez": ["one"], "all": ["one", "prometheus.example.com"]}
    groups |= {group: ["one"] for prefix, group in ENGINES.items() if any(n.startswith(prefix) for n in variables)}
    assert_sound(validate(variables, groups))


@pytest.mark.parametrize("inventory", blocks("inventory"))
def test_an_inventory_validates(validate, inventory):
    inherited, groups, hosts = [], {}, {}
    flatten(inventory, inherited, groups, hosts)
    assert groups.keys() & {*GROUPS, "all"}
    if not groups.keys() & {"airflow", "airflow_scheduler"}:  # a part, to be added to the smallest inventory
        groups = {"airflow": ["one"], "marquez": ["one"]} | groups
        hosts["one"] = {}
    for name, variables in inherited:
        for host in hosts if name == "all" else groups[name]:
            hosts[host] = variables | hosts[host]
    assert_sound(validate({}, groups, hosts))


def calls(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node if isinstance(node, list) else ()):
        if str(key).startswith("lineage.stack."):
            yield key.removeprefix("lineage.stack."), value or {}
        else:
            yield from calls(value)


@pytest.mark.parametrize("tasks", blocks("tasks"))
def test_tasks_fit_their_modules(tasks):
    for module, options in calls(tasks):
        spec = runpy.run_path(str(ROOT / f"library/{module}.py"))["ARGUMENTS"]
        assert ArgumentSpecValidator(spec).validate(options).error_messages == []
    for name in re.findall(r"(?:role|name|import_playbook): lineage\.stack\.(\w+)", yaml.safe_dump(tasks)):
        assert (ROOT / "roles" / name).is_dir() or (ROOT / f"playbooks/{name}.yml").is_file()
