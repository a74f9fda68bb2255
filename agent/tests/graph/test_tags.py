import random

import pytest

from event_log import run, table
from lineage_agent.base.shapes import ConfigError
from lineage_agent.graph.model import Job, Key, Source, Use, Version
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.questions.view import Step, View
from lineage_agent.graph.tags.declarations import load, parse
from lineage_agent.graph.tags.selecting import Pattern
from lineage_agent.graph.tags.tagging import Tagging

SQL = {"sql": {"query": "..."}}
USERS = table("w.raw.users", "id email")
EMAIL = {"name": "raw.users.email", "tags": ["PII"]}
RULE = {"name": "pii", "forbidden_in": ["public.*"]}


def query(job, reads, writes, hours_ago=5, **more):
    return run(job, hours_ago, reads, [writes], job_facets=SQL, **more)


@pytest.fixture
def tagging(marquez, updated):
    people = table("w.mart.people", "id mail hash", id="w.raw.users.id", mail="w.raw.users.email")
    people["facets"]["columnLineage"]["fields"]["hash"] = people["facets"]["columnLineage"]["fields"]["mail"]
    counts = table("w.public.counts", "id", indirect="w.mart.people.mail", id="w.mart.people.id")
    marquez.store(query("stage", [USERS], people), query("count", "w.mart.people", counts))
    return lambda *datasets, tags=(), changes=None: Tagging(View(updated().db, changes=changes), parse(datasets, tags))


def node(name, column=None):
    return Node(Key("db", name), column)


def carriers(found):
    return {one.node.name + "?" * (not one.certain) for one in found.carried()}


def test_a_tag_follows_values_and_not_a_filter(tagging):
    found = tagging(EMAIL, tags=[RULE])
    assert carriers(found) == {"w.raw.users.email", "w.mart.people.mail", "w.mart.people.hash"}
    assert [one.as_json() for one in found.of(node("w.mart.people", "mail"))] == [
        {
            "tag": "pii",
            "declared": False,
            "uncertain": False,
            "path": ["w.raw.users.email", "stage", "w.mart.people.mail"],
        }
    ]
    assert [one.tag for one in found.of(node("w.mart.people"))] == ["pii"]
    assert (found.of(node("w.mart.people", "id")), found.violations(), found.unclear()) == ([], [], [])


def test_a_rule_is_broken_with_its_path_unless_the_tag_stops_or_is_allowed(tagging, marquez):
    marquez.store(query("publish", "w.mart.people", table("w.public.list", "key", key="w.mart.people.hash")))
    assert [one.message for one in tagging(EMAIL, tags=[RULE]).violations()] == [
        "w.public.list.key carries pii, which is forbidden in public.*: "
        "w.raw.users.email -> stage -> w.mart.people.hash -> publish -> w.public.list.key"
    ]
    for stop in ("people.hash", "*.hash", "mart.people"):
        assert "w.public.list.key" not in carriers(tagging(EMAIL, tags=[RULE | {"stops": [stop]}]))
    allowed = tagging(EMAIL, tags=[RULE | {"allowed_in": ["list.key"]}])
    assert allowed.violations() == []
    assert "w.public.list.key" in carriers(allowed)


def test_on_request_it_stops_at_a_column_whose_sources_are_all_masked(tagging, marquez):
    out = table("w.public.out", "hash mixed", hash="w.raw.users.email", mixed="w.raw.users.id w.raw.users.email")
    for column in out["facets"]["columnLineage"]["fields"].values():
        column["inputFields"][0]["transformations"] = [{"type": "DIRECT", "masking": True}, {"type": "INDIRECT"}]
    marquez.store(run("spark", 4, [USERS], [out]))
    for stops, broken in ((False, ["hash", "mixed"]), (True, ["mixed"])):
        found = tagging(EMAIL, tags=[RULE | {"stops_at_masking": stops}]).violations()
        assert [one.carried.node.column for one in found] == broken


def test_behind_a_job_with_unknown_columns_it_may_be_carried(tagging, marquez):
    marquez.store(
        run("script", 4, "w.mart.people", "file"),
        run("load", 3, "file", [table("w.tmp.t", "a b")]),
        query("publish", "w.tmp.t", table("w.public.list", "a c", a="w.tmp.t.a", c="w.raw.users.id")),
    )
    found = tagging(EMAIL, tags=[RULE])
    assert {name for name in carriers(found) if "?" in name} == {
        "file?",
        "w.tmp.t.a?",
        "w.tmp.t.b?",
        "w.public.list.a?",
    }
    [violation] = found.violations()
    assert violation.message.startswith("w.public.list.a may carry pii")
    assert "script -> file -> load -> w.tmp.t.a -> publish" in violation.message


def test_a_certain_path_wins_over_a_shorter_uncertain_one_and_a_cycle_ends(tagging, marquez):
    marquez.store(
        run("script", 4, "w.raw.users", [table("w.public.list", "a")]),
        query("publish", "w.mart.people", table("w.public.list", "a", a="w.mart.people.mail")),
        query("back", "w.public.list", table("w.raw.users", "id email", email="w.public.list.a")),
    )
    found = tagging(EMAIL, tags=[RULE])
    assert [(one.carried.certain, one.carried.path[-2]) for one in found.violations()] == [(True, "publish")]
    assert found.of(node("w.raw.users", "email"))[0].path == ["w.raw.users.email"]


def test_a_datasets_tag_stays_there_unless_a_rule_guards_it_or_it_is_told_to_follow(tagging):
    entry = {"name": "raw.users", "tags": ["pii"]}
    assert carriers(tagging(entry)) == {"w.raw.users"}
    assert "w.public.counts.id" in carriers(tagging(entry, tags=[RULE]))
    assert "w.public.counts.id" in carriers(tagging(entry, tags=[{"name": "pii", "follows": True}]))
    assert carriers(tagging(EMAIL, tags=[{"name": "pii", "follows": False}])) == {"w.raw.users.email"}


def test_a_pattern_finds_a_column_that_only_its_readers_name(tagging, marquez):
    marquez.store(query("copy", "w.crm.leads", table("w.public.leads", "x", x="w.crm.leads.phone")))
    assert carriers(tagging({"name": "*.phone", "tags": ["pii"]})) == {"w.crm.leads.phone", "w.public.leads.x"}


@pytest.mark.parametrize("name", ["users.email", "raw.*.email"])
def test_a_proposed_job_breaks_the_rule_in_a_table_that_is_not_there_yet(tagging, name):
    job, source = Key("ns", "new"), Source(Key("db", "w.raw.users"), "email")
    output = Use(dataset=Key("db", "w.public.users"), sources={"email": (source,)})
    step = Step.of(Job(key=job, updated_at=0), [Version(job=job, succeeded=True, is_sql=True, outputs=(output,))])
    found = tagging(EMAIL | {"name": name}, tags=[RULE], changes={job: step})
    assert [one.key for one in found.violations()] == [("pii", node("w.public.users", "email"), True)]


def test_owners_add_up_and_a_names_description_comes_before_a_patterns(tagging):
    found = tagging(
        {"name": "mart.*", "owners": ["bi"], "description": "A mart."},
        {"name": "people", "owners": ["crm", "bi"], "description": "People."},
    )
    assert (found.owners(node("w.mart.people")), found.description(node("w.mart.people"))) == (["crm", "bi"], "People.")
    assert found.owners(node("w.raw.users")) == found.owners(node("w.mart.people", "id")) == []


def test_a_name_that_fits_nothing_or_several_is_told_and_errs_on_the_safe_side(tagging):
    found = tagging(
        {"name": "raw.users.emial", "tags": ["pii"]},
        {"name": "id", "tags": ["pii"], "owners": ["me"]},
        tags=[RULE | {"allowed_in": ["id"], "stops": ["*.nothing"]}],
    )
    assert [line.partition(" fits ")[0] for line in found.unclear()] == [
        "'raw.users.emial' in lineage_datasets",
        "'id' in lineage_datasets",
        "'*.nothing' in stops of pii",
        "'id' in allowed_in of pii",
    ]
    assert "db/w.mart.people.id, db/w.public.counts.id, db/w.raw.users.id" in found.unclear()[1]
    assert [one.carried.node.name for one in found.violations()] == ["w.public.counts.id"]
    assert found.owners(node("w.raw.users", "id")) == []


@pytest.mark.parametrize(
    ("pattern", "dataset", "column", "fits"),
    [
        ("public.*", "w.PUBLIC.a", None, True),
        ("public.*", "w.nonpublic.a", None, False),
        ("public.*", "w.public.a", "b", False),
        ('"public".a.*', "w.public.a", "b", True),
        ("*mail*", "w.raw.a", None, False),
        ("*mail*", "w.raw.a", "e_mail_2", True),
        ("s3://mail/out/*", "out/2026/a.csv", None, True),
        ("s3://other/out/*", "out/2026/a.csv", None, False),
        ("*", "w.raw.a", "b", False),
        ("a[1]?*", "a[1]?x", None, True),
        ("a[1]?*", "a1x", None, False),
    ],
)
def test_patterns(pattern, dataset, column, fits):
    assert Pattern(pattern).fits(Node(Key("s3://mail", dataset), column)) is fits


@pytest.mark.parametrize(
    ("datasets", "tags", "message"),
    [
        ([{"name": "a"}], [], r"lineage_datasets\[0\]: nothing is said about a"),
        ([EMAIL | {"name": "raw."}], [], "name has 'raw.'"),
        ([EMAIL | {"tags": ["pii, gold"]}], [], "tags has 'pii, gold'"),
        ([EMAIL | {"tags": ["Owner:me"]}], [], "the stack's own"),
        ([EMAIL | {"owners": ["a\nb"]}], [], "owners has"),
        ([EMAIL], [{"name": "pi"}], "has pi, which lineage_datasets gives to no dataset or column. It uses pii"),
        ([EMAIL], [RULE, {"name": "PII"}], "has pii 2 times"),
        ([EMAIL], [{"name": "pii", "allowed_in": ["a"]}], "exceptions to forbidden_in"),
    ],
)
def test_bad_declarations_are_refused(datasets, tags, message):
    with pytest.raises(ConfigError, match=message):
        parse(datasets, tags)


def test_without_declarations_the_graph_is_not_read(tmp_path):
    found = Tagging(None, load(tmp_path / "tags.json"))
    assert found.of(node("a")) == found.owners(node("a")) == found.violations() == found.unclear() == []


def test_the_tags_of_some_datasets_are_those_of_the_whole_graph_and_cost_only_their_upstream(marquez, updated):
    chance, names = random.Random(18), [f"w.t{number}" for number in range(14)]
    for number in range(24):
        first, second, target = chance.sample(names[: 7 if number % 2 else None], 3)
        sources = {"a": f"{first}.{chance.choice('abc')}", "b": f"{second}.b"} if number % 5 else {}
        job = f"job{number % 20}"  # four jobs write elsewhere the second time
        marquez.store(query(job, f"{first} {second}", table(target, "a b c", **sources), hours_ago=30 - number))
    marquez.store(query("apart", "w.in", table("w.out", "a", a="w.in.a")))
    entries = [{"name": "*.t1*.c", "tags": ["x"]}, {"name": "t3.b", "tags": ["y"]}, {"name": "in.a", "tags": ["y"]}]
    declared, db = parse(entries, [{"name": "y", "stops": ["t5.*"]}]), updated().db
    whole = Tagging(View(db), declared)
    assert sum(bool(one.hop) for one in whole.carried()) > 10
    for name in names:
        near = Tagging(View(db), declared, only=[Key("db", name)])
        assert [one.as_json() for one in near.within(node(name))] == [one.as_json() for one in whole.within(node(name))]
        assert not carriers(near) & {"w.in.a", "w.out.a"}
