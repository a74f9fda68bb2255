"""The plan, on the examples with dbt. Each change is made in a copy of the collection."""

import json

import pytest

from stack import clone, settles

pytestmark = pytest.mark.extended

EXAMPLES = {
    "airflow_dbt": {"packages": ["dbt-postgres"]},
    "lineage_examples_enabled": True,
    "lineage_examples_run": True,
    "lineage_examples_scheduled": False,
    "lineage_examples_database": {"name": "examples", "user": "examples"},
    "lineage_datasets": [{"name": "examples.raw.customers.email", "tags": ["pii"]}],
    "lineage_tags": [{"name": "pii", "forbidden_in": ["marts.region_revenue"]}],
    "lineage_plan": "enforce",
}
SPENT = "examples.marts.customer_value.spent"
BREAK = f"{SPENT} is no longer written; example_dbt.build.model.shop.region_revenue (analytics) read it"
DROP = "dbt/models/customer_value.sql", ", spending.spent", ""
REWRITE = "dbt/models/region_revenue.sql", "sum(spent)", "sum(coalesce(spent, 0))"
REPOSITORY = "/srv/planned"
MIGRATION = """
from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

with DAG("migration", schedule=None):
    SQLExecuteQueryOperator(task_id="alter", conn_id="shop_warehouse", sql="{}")
"""


@pytest.fixture(scope="module", autouse=True)
def seen(stack):
    """In place of the scenario's cases, the examples run."""
    stack.play("site", "--skip-tags=verify", variables=EXAMPLES | {"lineage_plan": "skip"})
    settles(lambda: "region_revenue" in stack.run("solo", f"lineage-agent impact {SPENT}", check=False), True)


@pytest.fixture
def changed(tmp_path):
    def change(*changes):
        clone(tmp_path)
        for name, old, new in changes:
            file = tmp_path / "examples" / name
            assert old in file.read_text()
            file.write_text(file.read_text().replace(old, new))
        return tmp_path

    return change


@pytest.fixture
def live(stack):
    return lambda: (stack.run("solo", "readlink /opt/airflow/code/current"), stack.invocations("solo"))


def test_dropping_a_used_column_is_refused_by_name_and_the_live_dags_stay(stack, changed, live):
    before = live()
    play = stack.play("site", "--tags=airflow", variables=EXAMPLES, root=changed(DROP), fails=True)
    assert BREAK in play.text
    assert f'lineage_plan_accept: ["{SPENT}"]' in play.text
    assert "example_etl.segment_customers: only a run shows" in play.text
    assert stack.secret("solo", "airflow_examples_password") not in play.output
    assert live() == before


def test_the_playbook_catches_a_new_path_of_a_tagged_column_and_writes_markdown(stack, changed, live, tmp_path):
    before, page = live(), tmp_path / "plan.md"
    root = changed(("dbt/models/region_revenue.sql", "select region,", "select region, max(email) as contact,"))
    variables = EXAMPLES | {"lineage_plan": "show", "lineage_plan_markdown": str(page)}
    play = stack.play("plan", variables=variables, root=root, fails=True)
    assert '["pii:examples.marts.region_revenue.contact"]' in play.text
    assert "+ examples.marts.customer_value.email -> examples.marts.region_revenue.contact" in page.read_text()
    assert live() == before


def test_a_harmless_rewrite_goes_live(stack, changed, live):
    before, root = live(), changed(REWRITE)
    assert "0 breaks; 0 edges added, 0 removed" in stack.play("site", "--tags=dags", variables=EXAMPLES, root=root).text
    assert live()[0] != before[0]


def test_an_accepted_break_goes_live(stack, changed):
    variables = EXAMPLES | {"lineage_plan_accept": [SPENT]}
    root = changed(REWRITE, DROP)  # the rewrite is live by now
    assert f"Accepted: {BREAK}" in stack.play("site", "--tags=dags", variables=variables, root=root).text
    assert "spent" not in stack.run("solo", "cat /opt/airflow/code/current/dags/lineage_examples/" + DROP[0])


def test_a_plan_that_cannot_be_made_stops_only_a_play_that_enforces(stack, live):
    before = live()
    variables = EXAMPLES | {"airflow_lineage": {"connection": {"url": "http://127.0.0.1:5149", "type": "marquez"}}}
    play = stack.play("site", "--tags=dags", variables=variables, fails=True)
    assert "No lineage plan could be made" in play.text
    assert live() == before
    play = stack.play("site", "--tags=dags", variables=variables | {"lineage_plan": "show"})
    assert "No lineage plan could be made" in play.text
    assert live()[0] != before[0]


def test_the_follower_refuses_a_push_that_breaks(stack, live):
    git = f"git -C {REPOSITORY} -c user.name=test -c user.email=test@example.com"

    def push(sql):
        stack.write("solo", f"{REPOSITORY}/migration.py", MIGRATION.format(sql))
        stack.run("solo", f"{git} init -qb main && {git} add . && {git} commit -qm change")

    def followed():
        stack.run("solo", "systemctl start lineage-follow", check=False)
        return json.loads(stack.run("solo", "cat /opt/airflow/follower/status.json"))["problem"]

    push("SELECT 1")
    dags = {"git": f"file://{REPOSITORY}", "version": "main", "follow": True, "follow_seconds": 86400}
    try:
        stack.play("site", "--tags=dags", variables=EXAMPLES | {"airflow_dags": dags})
        assert followed() is None
        before = live()[0]
        push("ALTER TABLE staging.customer_metrics DROP COLUMN total_spent")
        assert "examples.staging.customer_metrics.total_spent" in followed()
        assert "example_etl.segment_customers (analytics) read it" in stack.run("solo", "journalctl -u lineage-follow")
        assert live()[0] == before
        push("ALTER TABLE staging.customer_metrics ADD COLUMN note text")
        assert followed() is None
        assert live()[0] != before
    finally:
        stack.play("site", "--tags=dags", variables=EXAMPLES | {"lineage_plan": "skip"})
        stack.run("solo", f"rm -r {REPOSITORY}")
