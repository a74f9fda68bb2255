"""Questions about the example pipelines, after test_examples.py has run them."""

import json


def ask(stack, *arguments):
    return json.loads(stack.run("solo", ["lineage-agent", *arguments, "--json"]))


def test_a_source_column_is_followed_to_the_end_and_back(stack):
    columns = {item["name"] for item in ask(stack, "impact", "shop.raw.orders.total")["columns"]}
    (last, *_) = (name for name in sorted(columns) if name.startswith("shop.analytics.customer_segments."))
    assert "shop.raw.orders.total" in {item["name"] for item in ask(stack, "origin", last)["columns"]}


def test_the_playbook_answers_and_names_the_candidates(stack):
    assert "Written by job " in stack.play("ask", variables={"lineage_why": "analytics.customer_segments"}).output
    assert "shop.raw.orders" in stack.play("ask", variables={"lineage_impact": "orders"}, fails=True).output
