"""Dataset aliases: what they mean, and what the relay sends with them."""

import json
import random

import pytest

from lineage_agent.base.events import parse
from lineage_agent.cli import main
from lineage_agent.delivery.relay.aliases import AliasError, Aliases
from lineage_agent.delivery.relay.renaming import Renamer
from lineage_agent.delivery.relay.rewrite import Rewriter

OLD, NEW = "postgres://10.0.0.5:5432", "postgres://db:5432"


def alias(source, target):
    """Each side is "namespace", "namespace name" or " name"."""
    sides = ({k: v for k, v in zip(("namespace", "name"), s.split(" "), strict=False) if v} for s in (source, target))
    return dict(zip(("from", "to"), sides, strict=True))


ALIASES = [alias(OLD, NEW), alias(f"{NEW} shop.*", " shop.public.*"), alias(f"{NEW} shop.leads", " shop.crm.leads")]


def ref(namespace=OLD, name="shop.orders", **more):
    return {"namespace": namespace, "name": name, **more}


def sent(data, aliases=ALIASES):
    event = parse(json.dumps(data).encode())
    Rewriter([Renamer(Aliases(aliases))]).apply(event)
    return json.loads(event.body)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ((OLD, "shop.orders"), (NEW, "shop.public.orders")),
        ((OLD, "shop.leads"), (NEW, "shop.crm.leads")),
        ((OLD, "other"), (NEW, "other")),
        ((NEW, "shop.raw.orders"), (NEW, "shop.raw.orders")),
        ((OLD + "0", "shop.orders"), (OLD + "0", "shop.orders")),
    ],
)
def test_the_closest_alias_applies_and_chains_are_followed(given, wanted):
    assert Aliases(ALIASES).resolve(*given) == Aliases(ALIASES[::-1]).resolve(*given) == wanted


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ([alias("a", "b"), alias("b", "c"), alias("c", "a")], "circle: a -> b -> c -> a"),
        ([alias("a", "b"), alias("b x.y", "a")], "circle: x.y in b -> x.y in a"),
        ([alias("a x.*", " y.*"), alias("a y.t", " x.t")], "circle"),
        ([alias("a", "b"), alias("a", "c")], "Keep one"),
        ([alias("a x", "a")], "to itself"),
        ([alias("a", "b x")], "one name"),
        ([alias(" x", " y")], "no namespace"),
        ([alias("a x.*", " y")], "other stars"),
        ([alias("a *.x", " *.y")], "misplaced star"),
        ([alias("a tmp_*", " t")], "misplaced star"),
        ([alias("postgres://*", "b")], "has a star"),
        ([alias("postgres://me:hidden@db", "b")], "password"),
        ([{"from": "a", "to": "b"}], "no dataset"),
    ],
)
def test_refusals(entries, words):
    with pytest.raises(AliasError) as refusal:
        Aliases(entries)
    assert words in str(refusal.value)
    assert "hidden" not in str(refusal.value)


def test_aliases_that_are_accepted_never_loop():
    chance, accepted = random.Random(0), 0
    names = ["x", "y", "x.x", "x.y", "y.x", "y.y", "x.y.x", "x.x.y", "y.x.y"]
    shapes = [[""], [f" {name}" for name in names], [" *", " x.*", " y.*", " x.y.*"], [" *.*", " x.*.*"]]
    for _ in range(3000):
        entries = [alias(*(chance.choice("ab") + chance.choice(s) for _ in "ft")) for s in chance.choices(shapes, k=4)]
        try:
            aliases = Aliases(entries)
        except AliasError:
            continue
        accepted += 1
        for namespace in "ab":
            for name in names:
                result = aliases.resolve(namespace, name)
                assert aliases.resolve(*result) == result
    assert accepted > 300


def test_every_mention_of_a_dataset_is_renamed_and_no_job():
    def build(namespace, name):
        table, column = ref(namespace, name), ref(namespace, name, field="id")
        facets = {
            "dataSource": {"name": namespace, "uri": f"{namespace}/shop"},
            "columnLineage": {"fields": {"job": {"inputFields": [column]}}, "dataset": [column]},
        }
        symlinks = {"symlinks": {"identifiers": [table | {"type": "TABLE"}]}}
        return {
            "job": ref(facets={"lineage": {"inputs": [table | {"type": "DATASET"}, ref(type="JOB")]}}),
            "run": {"facets": {"parent": {"job": ref(), "root": {"job": ref()}}, "custom": {"checked": [table]}}},
            "inputs": [ref("s3://lake", "orders", facets=symlinks)],
            "outputs": [table | {"facets": facets}],
        }

    assert sent(build(OLD, "shop.orders")) == build(NEW, "shop.public.orders")
    assert sent({"dataset": ref()}) == {"dataset": ref(NEW, "shop.public.orders")}


def test_twins_in_one_event_become_one():
    full = ref(NEW, "shop.public.orders")
    first = {"schema": {"fields": [{"name": "id"}]}, "symlinks": {"identifiers": [full]}}
    second = {"schema": {"fields": [{"name": "id", "type": "int"}, {"name": "total"}]}}
    edges = {"fields": {"n": {"inputFields": [ref(field="id"), full | {"field": "id"}, ref(field="total")]}}}
    event = sent(
        {"inputs": [ref(facets=first), full | {"facets": second}], "outputs": [ref(facets={"columnLineage": edges})]}
    )
    assert event["inputs"] == [full | {"facets": second | {"symlinks": {"identifiers": []}}}]
    found = event["outputs"][0]["facets"]["columnLineage"]["fields"]["n"]["inputFields"]
    assert found == [full | {"field": "id"}, full | {"field": "total"}]


def test_a_namespace_matches_as_marquez_shows_it():
    assert sent({"inputs": [ref(f"{OLD}?ssl=true", "t")]}) == {"inputs": [ref(NEW, "t")]}


@pytest.mark.parametrize(
    "junk", [None, 3, "x", [None, [], ref(name=4)], {"namespace": []}, [ref(facets=[]), ref(facets=1)]]
)
def test_odd_shapes_pass(junk):
    facets = {"symlinks": {"identifiers": junk}, "columnLineage": {"fields": junk, "dataset": junk}, "dataSource": junk}
    event = sent({"job": junk, "inputs": junk, "outputs": [ref(facets=facets)]})
    assert event["outputs"][0]["namespace"] == NEW


def test_an_event_that_no_alias_concerns_keeps_its_bytes(airflow_events):
    for body in airflow_events:
        event = parse(body)
        assert Rewriter([Renamer(Aliases(ALIASES))]).apply(event) == []
        assert event.body == body


def test_a_relay_renames_airflows_events(spool, backend, start_relay, airflow_events, eventually, tmp_path):
    warehouse = "postgres://warehouse.example.com:5432"
    (tmp_path / "aliases.json").write_text(json.dumps([alias(warehouse, NEW)]))
    relay = start_relay(spool, backend.url, "--aliases", tmp_path / "aliases.json", "--backend", "generic")
    for body in airflow_events:
        relay.post(body)
    eventually(lambda: relay.get()["delivered"] == len(airflow_events))
    wanted = [json.loads(body.replace(warehouse.encode(), NEW.encode())) for body in airflow_events]
    stored = list(map(json.loads, backend.stored))
    assert sorted(stored, key=str) == sorted(wanted, key=str)
    assert wanted != list(map(json.loads, airflow_events))
    assert relay.get()["repaired"] == 0
    assert relay.get("/receipts?mentions=db:5432")["events"][0]["inputs"][0]["namespace"] == NEW
    assert relay.get("/receipts?mentions=absent")["events"] == []


@pytest.mark.parametrize(
    ("content", "words"), [("{}", "no list"), (json.dumps([alias("a", "a")]), "aliases[0] renames")]
)
def test_a_bad_file_is_named(spool, backend, tmp_path, capsys, content, words):
    (tmp_path / "aliases.json").write_text(content)
    options = [
        "--spool",
        spool,
        "--listen",
        "127.0.0.1:0",
        "--url",
        backend.url,
        "--aliases",
        tmp_path / "aliases.json",
    ]
    assert main(["relay", *map(str, options)])
    assert words in capsys.readouterr().err
