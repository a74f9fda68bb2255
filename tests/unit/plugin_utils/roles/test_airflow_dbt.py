"""What airflow_dbt adds, and what it refuses."""

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils.roles import airflow

POSTGRES = {"airflow_dbt": {"packages": ["dbt_postgres>=1.9"]}}


def test_its_commands_come_first_on_the_path_and_only_if_it_is_wanted(accept):
    assert accept(POSTGRES).runtime()["environment"]["PATH"].startswith("/opt/airflow/code/current/dbt-bin:")
    assert "dbt" not in accept().runtime()["environment"]["PATH"]


def test_it_is_resolved_and_bundled_apart_from_airflow(accept):
    plain, dbt = airflow.environments(accept(POSTGRES).stack.host("one"))
    assert plain["lock_file"].endswith("airflow-3.3.2.txt")
    assert dbt["recipe"]["own"] == ["dbt-core", "openlineage-dbt"]
    assert [line["name"] for line in dbt["recipe"]["asked"]["requirements"]] == ["dbt-postgres"]


def test_a_bad_requirement_is_refused_by_its_variable(validate):
    (fault,) = validate({"airflow_dbt": {"packages": ["dbt-postgres 1.9"]}}).faults
    assert "airflow_dbt.packages has" in fault


@pytest.mark.parametrize(("adapter", "deployed"), [("dbt-postgres", True), ("dbt-snowflake", False)])
def test_the_examples_project_needs_the_adapter_for_postgresql(accept, adapter, deployed):
    validated = accept({"airflow_dbt": {"packages": [adapter]}, "lineage_examples_enabled": True})
    assert ("dags/lineage_examples/dbt" in validated.view("airflow")["code"]["folders"]) == deployed
    assert ("example_dbt" in validated.view("lineage_examples")["dags"]) == deployed


def test_dbt_deps_finds_git(accept):
    assert "git" in accept(POSTGRES).view("airflow")["release"]["system_packages"]
