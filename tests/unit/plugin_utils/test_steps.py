"""Which steps site.yml takes on which hosts."""

from pathlib import Path

import pytest
import yaml

from ansible_collections.lineage.stack.plugins.plugin_utils.model.producers import ATTACHED
from ansible_collections.lineage.stack.plugins.plugin_utils.steps import STAGES, stages

ROOT = Path(__file__).parents[3]
STEPS = [step for stage in STAGES.values() for step in stage]


def planned(validated, tags=None, facts=None, limit=None, checked=True):
    """The hosts of each step, in the order of the play."""
    roles = {name: found for name, found in validated.plan.items() if name in (limit or validated.plan)}
    known = {name: (facts or {}).get(name, {"relays": []}) for name in roles} if checked else {}

    def selects(own):
        return "never" not in own if tags is None else bool({"always", *tags} & set(own))

    found = stages(validated.stack, roles, known, selects)
    return {f"{step['role']}/{step['tasks']}": step["hosts"] for stage in found.values() for step in stage}


@pytest.mark.parametrize("step", STEPS, ids=lambda step: f"{step.role}/{step.tasks}")
def test_a_step_names_a_task_file_and_roles_that_exist(step):
    assert (ROOT / "roles" / step.role / "tasks" / f"{step.tasks}.yml").is_file()
    assert all((ROOT / "roles" / name).is_dir() for name in (*step.on, *step.needs))


def test_site_runs_every_stage_and_lists_every_tag():
    text = (ROOT / "playbooks/site.yml").read_text()
    assert all(f".steps.{stage} " in text for stage in STAGES)
    (listed,) = (task for play in yaml.safe_load(text) for task in play.get("tasks", ()) if "never" in task["tags"])
    assert set(listed["tags"]) == {tag for step in STEPS for tag in step.tags} - {"always"}


def test_a_single_host_takes_only_the_steps_that_it_needs(accept):
    assert list(planned(accept({}))) == [
        *(f"{role}/deploy" for role in ("stack_host", "lineage_agent", "docker_engine", "marquez", "openlineage")),
        *("airflow/secrets", "airflow/prepare", "postgresql/deploy", "airflow/activate"),
        *(f"{role}/deploy" for role in ("housekeeping", "backup", "lineage_monitor")),
        *("lineage_verify/canary", "lineage_verify/note"),
    ]


def test_a_cluster_tests_its_release_before_its_database_changes(accept):
    found = planned(accept({}, "cluster"))
    order = ["tls/deploy", "gateway/deploy", "airflow/prepare", "postgresql/admit", "redis/deploy", "airflow/activate"]
    assert [name for name in found if name in order] == order
    assert found["postgresql/deploy"] == ["db"]
    assert set(found["airflow/secrets"]) == {"db", *found["airflow/activate"]} == {"db", "one", "web", "worker"}


@pytest.mark.parametrize(
    ("tag", "steps"),
    [
        ("dags", ["airflow/only_dags"]),
        ("backups", ["stack_host/deploy", "lineage_agent/deploy", "backup/deploy"]),
        ("verify", ["lineage_verify/canary", "lineage_verify/note"]),
    ],
)
def test_a_tag_takes_its_steps_and_those_that_they_need(accept, tag, steps):
    assert list(planned(accept({}), [tag])) == steps


def test_an_engines_tag_leaves_other_hosts_relays_alone(accept):
    groups = {"airflow": ["one"], "marquez": ["one"], "spark": ["driver"]}
    found = planned(accept({"spark_lineage": {"home": "/opt/spark"}}, groups), ["spark"])
    assert {name for hosts in found.values() for name in hosts} == {"driver"}
    assert {"spark_lineage/check", "openlineage/deploy", "openlineage/intakes", "spark_lineage/deploy"} <= set(found)


@pytest.mark.parametrize("producer", ATTACHED, ids=lambda producer: producer.role)
def test_no_producer_is_left_out_of_the_proof(validate, producer):
    validated = validate({}, {producer.group: ["engine"], "marquez": ["one"]})
    for checked in (True, False):
        assert planned(validated, checked=checked)[f"{producer.role}/verify"] == ["engine"]


@pytest.mark.parametrize(
    ("facts", "step"),
    [
        ({"relays": ["gone"]}, "openlineage/drain"),
        ({"relays": ["gone"]}, "openlineage/retire"),
        ({"restored": {"id": "1"}}, "openlineage/resend"),
        ({"peered": True}, "backup/copies"),
        ({"unsent": True}, "restore/resend"),
        ({"retired_units": ["airflow-worker.service"]}, "_common/retire_units"),
        ({"retired_units": ["lineage-monitor.timer"]}, "lineage_monitor/remove"),
        ({"critical": [{}]}, "lineage_monitor/problems"),
    ],
)
def test_what_the_check_finds_adds_a_step(accept, facts, step):
    assert planned(accept({}), facts={"one": facts})[step] == ["one"]


def test_a_host_that_is_away_gets_nothing_and_one_outside_the_limit_is_asked(accept):
    found = planned(accept({}, "apart"), facts={"lineage": {"unreachable": True}})
    assert [name for name, hosts in found.items() if "lineage" in hosts and "lineage_verify" not in name] == []
    assert {"_common/ask_absent", "openlineage/resend"} <= set(planned(accept({}, "apart"), limit=["one"]))
