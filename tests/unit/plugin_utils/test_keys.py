"""A wrong key is caught before a play runs: that of the settings by mypy, that of the inventory here."""

import ast
import dataclasses
import inspect
import re
import subprocess
import sys
import textwrap
import typing

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils import registry
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory import schema
from ansible_collections.lineage.stack.plugins.plugin_utils.model.connections import CONNECTION
from ansible_collections.lineage.stack.plugins.plugin_utils.model.role import Role

SOURCE = schema.COLLECTION / "plugins/plugin_utils"
READING_METHODS = ("is_set", "positive", "within")
FIRST_HOSTS = ("first_scheduler", "first_webserver", "first_marquez")
GIVE_HOSTS = ("host", *FIRST_HOSTS, "members", "owner", "_home", "candidates", "monitored")


def keys_in(options):
    return {key for name, spec in options.items() for key in (name, *keys_in(spec.get("options", {})))}


class Reads:
    """Follows hosts and their variables' values through the names of one function."""

    def __init__(self, function, constants):
        self.constants, self.hosts, self.specs = constants, {"host"}, {}
        for node in ast.walk(function):
            if isinstance(node, ast.arg) and node.annotation and ast.unparse(node.annotation) == "Host":
                self.hosts.add(node.arg)
            elif isinstance(node, ast.arg) and node.annotation and ast.unparse(node.annotation) == "Block":
                self.specs[node.arg] = {"options": dict.fromkeys(ANY_KEY, {})}  # noqa: RUF024
            elif isinstance(node, ast.Assign):
                self.bind(node.targets[0], node.value)
            elif isinstance(node, ast.NamedExpr):
                self.bind(node.target, node.value)
            elif isinstance(node, ast.For | ast.comprehension):
                self.bind(node.target, node.iter)

    def bind(self, target, value):
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for pair in zip(target.elts, value.elts, strict=False):
                self.bind(*pair)
        elif isinstance(target, ast.Name) and self.is_host(value):
            self.hosts.add(target.id)
        elif isinstance(target, ast.Name) and self.spec(value):
            self.specs[target.id] = self.spec(value)

    def is_host(self, node):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "map":
            return self.is_host(node.args[0])
        named = node.func if isinstance(node, ast.Call) else node
        if named is node and isinstance(node, ast.Name):
            return node.id in self.hosts
        return getattr(named, "attr", getattr(named, "id", None)) in GIVE_HOSTS

    def key(self, node):
        return node.value if isinstance(node, ast.Constant) else self.constants.get(ast.unparse(node))

    def options(self, node):
        return schema.variables() if self.is_host(node) else self.spec(node).get("options")

    def spec(self, node):
        if isinstance(node, ast.Subscript):
            return (self.options(node.value) or {}).get(self.key(node.slice), {})
        return self.specs.get(node.id, {}) if isinstance(node, ast.Name) else {}

    def read(self, node):
        """The key that the node reads, and the keys that there are."""
        if isinstance(node, ast.Subscript):
            return self.key(node.slice), self.options(node.value)
        if isinstance(node, ast.Call) and getattr(node.func, "attr", None) in READING_METHODS:
            return self.key(node.args[0]), schema.variables()
        return None, None


# A Block may be any variable's value, or a part of one. The libpq parameter comes from a connection's free-form extra.
ANY_KEY = keys_in({**schema.variables(), "connection": CONNECTION}) | {"sslrootcert"}


def reads(text, constants):
    for function in (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)):
        found = map(Reads(function, constants).read, ast.walk(function))
        yield from ((key, key in options) for key, options in found if isinstance(key, str) and options)


def test_every_variable_and_key_that_the_settings_read_is_in_an_argument_spec():
    found = []
    for path in SOURCE.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        constants = dict(re.findall(r'(?m)^(_?VARIABLE) = "(\w+)"$', text))
        constants |= {"VARIABLE": path.stem} if "VARIABLE = PRODUCER.variable" in text else {}
        found += [(path.name, *read) for read in reads(text, constants)]
    assert len(found) > 400
    assert [(name, key) for name, key, known in found if not known] == []


@pytest.mark.parametrize(
    "line",
    [
        'host["wrong"]',
        'host.positive("wrong")',
        'host.stack.topology.first_scheduler["airflow_admin"]["wrong"]',
        'server, n = host.stack.host("a"), 1; server["wrong"]',
        '[other["wrong"] for other in host.stack.members()]',
        '[other["wrong"] for other in map(stack.host, names)]',
        '[user["wrong"] for user in host["airflow_users"]]',
        'dags = host["airflow_dags"]; dags["git"] and dags["wrong"]',
        'block["wrong"]',
    ],
)
def test_a_misspelt_variable_is_found(line):
    found = reads(f"def view(host: Host, block: Block):\n    {line}", {})
    assert [key for key, known in found if not known] == ["wrong"]


@pytest.mark.parametrize("name", registry.roles())
def test_a_role_declares_what_it_defines_and_its_settings_have_a_type(name):
    module = registry.role(name)
    assert isinstance(module.ROLE, Role)
    # A role that site.yml gives to no host is not asked for its settings.
    hooks = {field.name for field in dataclasses.fields(Role)} - (set() if "applies" in vars(module) else {"settings"})
    defined = {hook: function for hook, function in vars(module).items() if hook in hooks}
    assert {hook: getattr(module.ROLE, hook) for hook in defined} == defined
    returned = inspect.get_annotations(module.settings)["return"]
    assert returned is None or typing.is_typeddict(next(iter(typing.get_args(returned)), returned))


def test_mypy_rejects_a_wrong_key(tmp_path):
    program = """
        from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.hosts import Host
        from ansible_collections.lineage.stack.plugins.plugin_utils.model import databases, lineage, role
        from ansible_collections.lineage.stack.plugins.plugin_utils.roles import redis

        def view(host: Host) -> role.File:
            lineage.of_airflow(host)["connections"][0]["tokn"]
            databases.airflow(host)["prot"]
            redis.settings(host)["pasword"]
            return {"path": "/etc/file", "mdoe": "0600"}
    """
    (tmp_path / "slips.py").write_text(textwrap.dedent(program))
    command = [sys.executable, "-m", "mypy", tmp_path / "slips.py"]
    result = subprocess.run(command, cwd=schema.COLLECTION, capture_output=True, text=True, check=False)
    assert re.findall(r'slips.py:\d+: error: .*key "(\w+)"', result.stdout) == ["tokn", "prot", "pasword", "mdoe"]
