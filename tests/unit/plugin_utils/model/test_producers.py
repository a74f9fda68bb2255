"""The table of producers is complete, and each of its roles has what the plays and the proof ask of it."""

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils import registry
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory import schema
from ansible_collections.lineage.stack.plugins.plugin_utils.model.producers import ATTACHED, PRODUCERS

ROLES = schema.COLLECTION / "roles"
BLOCKS = {
    name for name, spec in schema.variables().items() if {"connection", "delivery"} <= set(spec.get("options", ()))
}
EXISTING = {"airflow_existing_virtualenv": "/srv/venv", "airflow_existing_units": ["airflow-scheduler"]}


def test_every_lineage_block_has_its_producer():
    assert {producer.variable for producer in PRODUCERS} == BLOCKS
    declaring = {role for role in registry.roles() if BLOCKS & set(schema.variables_of(role))}
    assert declaring <= {producer.role for producer in PRODUCERS}


def test_every_role_with_a_proof_of_its_own_is_attached():
    proving = {path.parts[-3] for path in ROLES.glob("*/tasks/verify.yml")} - {"lineage_verify"}
    assert proving == {producer.role for producer in ATTACHED}


@pytest.mark.parametrize("field", ["role", "group", "tag", "port_offset"])
def test_no_two_producers_share(field):
    values = [value for producer in PRODUCERS if (value := getattr(producer, field))]
    assert len(values) == len(set(values)) > 1


@pytest.mark.parametrize("producer", ATTACHED, ids=lambda producer: producer.role)
def test_an_attached_role_has_the_task_files_that_the_plays_include(producer):
    assert {"check", "deploy", "verify", "remove"} <= {
        path.stem for path in (ROLES / producer.role).glob("tasks/*.yml")
    }


@pytest.mark.parametrize("producer", ATTACHED, ids=lambda producer: producer.role)
@pytest.mark.parametrize("enabled", [True, False])
def test_its_group_gets_the_role_and_its_coverage_follows_its_block(accept, producer, enabled):
    groups = {producer.group: ["one"], "marquez": ["lineage"]}
    validated = accept(EXISTING | {producer.variable: {"enabled": enabled}}, groups)
    assert [host for host, roles in validated.plan.items() if producer.role in roles] == ["one"]
    assert ("openlineage" in validated.plan["one"]) == enabled
    assert validated.view(producer.role)["coverage"]["runs"] == enabled
