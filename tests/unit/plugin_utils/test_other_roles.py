"""Our roles beside other people's, and alone."""

import runpy
from pathlib import Path

import pytest
import yaml

from ansible_collections.lineage.stack.plugins.plugin_utils.inventory import schema

ROOT = Path(__file__).parents[3]
SHOP = {"name": "orders", "user": "orders", "password": "0123456789"}


@pytest.mark.parametrize(
    "variables",
    [{"backup_dirs": ["/srv"]}, {"redis_ports": [1, 2]}, {"redis_port": "6379 6380"}, {"restore_confirm": "ask"}],
)
def test_another_roles_variable_blocks_nothing(validate, variables):
    assert validate(variables).faults == []


def test_a_shared_name_is_validated_where_our_role_reads_it(validate):
    (fault,) = validate({"redis_port": "6379 6380"}, "cluster").faults
    assert fault.startswith("redis_port is")


def test_the_inventorys_databases_are_created_beside_airflows(accept):
    airflow = {"name": "airflow", "user": "airflow", "password": "generated"}
    validated = accept({"postgresql_databases": [{"name": "foreign", "owner": "x"}, SHOP]})
    assert validated.view("postgresql", managed=[airflow])["databases"] == [airflow, SHOP]
    assert [warning for warning in validated.stack.warnings if warning.startswith("postgresql_databases[0]")]


def test_airflows_own_login_gets_no_second_password(validate):
    (fault,) = validate({"postgresql_databases": [SHOP | {"user": "airflow"}]}).faults
    assert fault.startswith('postgresql_databases[0].user is "airflow"')


def test_the_generated_files_are_current_and_every_role_has_all_defaults():
    for path, wanted in runpy.run_path(str(ROOT / "docs/generate_variables.py"))["generated"]().items():
        assert path.read_text() == wanted, "Run: python docs/generate_variables.py"
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        assert yaml.safe_load(path.with_name("main.yml").read_text())["dependencies"] == ["lineage.stack._common"]


def secret_containers(options):
    for name, spec in options.items():
        if spec.get("no_log") and spec.get("type") in ("dict", "list", "raw"):
            yield name
        yield from secret_containers(spec.get("options", {}))


def test_only_single_values_are_marked_as_secrets():
    """From 2.22 on, Ansible masks every value inside such a container, wherever it appears in the play."""
    assert list(secret_containers(schema.variables())) == []
