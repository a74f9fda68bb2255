"""What the roles derive is what the modules take, and Ansible refuses a key that they do not know."""

import inspect
import runpy
from pathlib import Path

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.lineage.stack.plugins.module_utils.producers import engines
from ansible_collections.lineage.stack.plugins.module_utils.verify.verification import Options
from ansible_collections.lineage.stack.plugins.plugin_utils import registry

LIBRARY = Path(__file__).parents[3] / "library"
GROUPS = {"airflow": ["own"], "marquez": ["own"], "spark": ["a"], "trino_coordinator": ["b"], "airflow_existing": ["c"]}
VARIABLES = {"airflow_existing_virtualenv": "/srv/venv", "airflow_existing_units": ["flow"]}
READ = {"secrets": {"gateway_verify_password": "s3cret"}, "ca_cert": "a CA"}


@pytest.fixture(scope="module")
def view(inventory):
    stack = inventory(VARIABLES | {"lineage_examples_enabled": True}, GROUPS)
    assert stack.faults() == []
    return lambda role, name, host, *inputs: getattr(registry.role(role), name)(stack.host(host), *inputs)


def taken(module, **options):
    """The options as the module gets them. Each mapping among them that has suboptions must refuse one more key."""
    spec = runpy.run_path(str(LIBRARY / f"{module}.py"))["ARGUMENTS"]
    validate = ArgumentSpecValidator(spec).validate
    for name, value in options.items():
        if value and "options" in spec[name]:
            wrong = [value[0] | {"typo": 1}] if isinstance(value, list) else value | {"typo": 1}
            assert f"{name}.typo" in validate(options | {name: wrong}).error_messages[0]
    result = validate(options)
    assert result.error_messages == []
    return result.validated_parameters


def test_the_listeners(view):
    spark = view("spark_lineage", "with_access", "a", READ)["listener"]
    assert taken("spark_listener", listener=spark)["listener"] == spark
    trino = {key: view("trino_lineage", "with_access", "b", READ)[key] for key in ("listener", "service")}
    assert taken("trino_listener", **trino) == trino | {"state": "present"}


@pytest.mark.parametrize(("role", "host"), [("spark_lineage", "a"), ("trino_lineage", "b")])
def test_an_engines_proof(view, role, host):
    options = taken("engine_verify", **view(role, "proof", host, READ))
    assert options["marquez"][0]["password"] == "s3cret"
    assert list(inspect.signature(getattr(engines, options["engine"]).run).parameters) == [
        "deadline",
        *options["canary"],
    ]


def test_every_canary_can_be_chosen():
    packages = {path.parent.name for path in Path(engines.__file__).parent.glob("*/canary.py")}
    assert {name for name in packages if hasattr(engines, name)} == packages >= {"spark", "trino"}


def test_an_existing_airflow(view):
    given = {
        "airflow": view("airflow_existing", "settings", "c")["airflow"],
        "provider": view("airflow_existing", "provider", "c", READ),
    }
    assert taken("airflow_existing", state="present", **given).items() >= given.items()
    proof = view("airflow_existing", "request", "c", READ)["proof"]
    options = Options("canary", **taken("airflow_existing_verify", airflow=given["airflow"], proof=proof)["proof"])
    assert (options.marquez["password"], options.relays[0]["stored"]) == ("s3cret", True)


def test_the_report_and_the_examples(view):
    marquez = view("lineage_report", "settings", "own")["marquez"]
    assert taken("lineage_report", marquez=marquez)["marquez"] == marquez
    airflow = view("lineage_examples", "access", "own", {"airflow_verify_password": "s3cret"})["airflow"]
    assert taken("example_runs", airflow=airflow, dags={})["airflow"].items() >= airflow.items()
