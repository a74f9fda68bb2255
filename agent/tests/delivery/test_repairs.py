import json

import pytest

from lineage_agent.base.events import parse
from lineage_agent.delivery.relay.rewrite import REPAIRS, Rewriter


def rewrite(body, backend="marquez"):
    event = parse(body)
    repairs = Rewriter(repairs=REPAIRS[backend]).apply(event)
    return event.body, repairs


def repaired(body):
    body, repairs = rewrite(body)
    assert repairs
    assert rewrite(body) == (body, []), "a repaired event needs no second repair"
    return json.loads(body, parse_constant=pytest.fail)


def test_sound_events_keep_their_bytes(airflow_events, event):
    for body in (airflow_events[0], event(note="NaN, \\u0000 and 😀 are only text")):
        assert rewrite(body) == (body, [])


def test_ordinary_events_are_completed_once_and_count_as_no_repair(airflow_events):
    for body in airflow_events:
        completed, repairs = rewrite(body)
        assert (repairs, rewrite(completed)) == ([], (completed, []))
        wanted, found = json.loads(body), json.loads(completed)
        for dataset in found["inputs"] + found["outputs"]:
            assert dataset["facets"].pop("dataSource")["uri"] == "unknown"
        assert found == wanted


def test_column_lineage_takes_the_spelling_of_the_schema_and_knows_an_input_by_its_symlink(event):
    def schema(*names):
        return {"fields": [{"name": name, "type": "int"} for name in names]}

    link = {"namespace": "hive", "name": "t"}
    source = {"namespace": "s3", "name": "t", "facets": {"schema": schema("id"), "symlinks": {"identifiers": [link]}}}
    lineage = {"fields": {"KEY": {"inputFields": [link | {"field": "ID"}]}}}
    target = {"namespace": "s3", "name": "u", "facets": {"schema": schema("key"), "columnLineage": lineage}}
    found = json.loads(rewrite(event(inputs=[source], outputs=[target]))[0])
    (source,), (target,) = found["inputs"], found["outputs"]
    assert target["facets"]["columnLineage"]["fields"] == {"key": {"inputFields": [link | {"field": "id"}]}}
    assert [len(dataset["facets"]["schema"]["fields"]) for dataset in (source, target)] == [1, 1]


def test_a_generic_backend_gets_no_repairs(refused_events):
    for body in refused_events:
        assert rewrite(body, "generic") == (body, [])


def test_the_events_that_marquez_refuses(refused_events):
    nul, column, nan, namespace = map(repaired, refused_events)
    assert nul["run"]["facets"]["errorMessage"]["message"] == "cannot parse header: id\ufffdname"
    name = column["outputs"][0]["facets"]["schema"]["fields"][0]["name"]
    assert (len(name), name[:13]) == (255, "How would you")
    assert nan["run"]["facets"]["profile"]["mean"] is None
    assert namespace["outputs"][0]["namespace"] == "mysql://db.example.com:3306"


def test_keys_and_lone_surrogates(event):
    assert repaired(event(extra={"a\0": ["\udc80", float("-inf")]}))["extra"] == {"a\ufffd": ["\ufffd", None]}


def test_a_name_is_repaired_alike_wherever_it_appears(event):
    column, job = "é" * 300, {"namespace": "team a", "name": "字" * 2000}
    table = {"namespace": "kafka://a:1,b:2", "name": "t" * 6000}
    facets = {
        "schema": {"fields": [{"name": column, "type": "x" * 6000}, {"name": column + "2"}, {"name": " "}]},
        "columnLineage": {"fields": {column: {"inputFields": [table | {"field": column}]}}},
        "symlinks": {"identifiers": [table]},
    }
    body = event(job=job, inputs=[table], outputs=[table | {"facets": facets}])
    fixed = repaired(json.dumps(json.loads(body) | {"run": {"facets": {"parent": {"job": job}}}}).encode())
    del fixed["inputs"][0]["facets"]
    table, facets = fixed["inputs"][0], fixed["outputs"][0].pop("facets")
    first, second, blank = facets["schema"]["fields"]
    assert (table["namespace"], len(table["name"]), len(first["type"])) == ("kafka://a:1_b:2", 1024, 1600)
    assert fixed["outputs"] == facets["symlinks"]["identifiers"] == [table]
    assert facets["columnLineage"]["fields"] == {first["name"]: {"inputFields": [table | {"field": first["name"]}]}}
    assert first["name"] != second["name"]
    assert blank["name"] == "unnamed"
    assert fixed["job"] == fixed["run"]["facets"]["parent"]["job"]
    assert len(fixed["job"]["name"].encode()) <= 512


def test_a_data_source_gets_a_name_and_a_valid_uri(event):
    dataset = {"namespace": "s3://b", "name": "d", "facets": {"dataSource": {"uri": "s3://b/50% of {day}%20.csv"}}}
    source = repaired(event(inputs=[dataset]))["inputs"][0]["facets"]["dataSource"]
    assert (source["name"], source["uri"]) == ("s3://b", "s3://b/50%25%20of%20%7Bday%7D%20.csv")


@pytest.mark.parametrize("odd", [None, 1, "text", [], [1, None], {"facets": []}, [{"facets": {"schema": 1}}]])
def test_odd_shapes_are_left_to_the_backend(odd):
    body = json.dumps(dict.fromkeys(("eventType", "run", "job", "inputs", "outputs", "dataset"), odd)).encode()
    assert rewrite(body) == (body, [])
