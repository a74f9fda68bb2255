"""The graph follows Marquez's events, however they arrive or go."""

import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from event_log import EventLog, run, table
from lineage_agent.errors import AgentError
from lineage_agent.graph import updating
from lineage_agent.graph.model import END_OF_TIME, Key
from lineage_agent.graph.reader import Graph

TABLES = ("events", "shapes", "runs", "versions", "edges", "jobs", "datasets", "names", "symlinks", "pending")


def content(graph):
    return {name: sorted(graph.db.ask(f"SELECT * FROM {name}"), key=repr) for name in TABLES}


def at_once(marquez, folder):
    with Graph(marquez, folder=folder) as graph:
        graph.update()
        with graph.db.reading():
            return content(graph)


def history(chance):
    """Runs that overlap, tie, fail, change their code, have children, and end twice."""
    events = []
    for _ in range(45):
        job, hours = chance.choice(["etl.a", "etl.b", "spark"]), chance.choice([1, 2, 3, 50, 300, 900, 2000])
        source, target = chance.choice("stu"), chance.choice("uvw")
        written = table(target, chance.choice(["a", "a b", ""]), a=f"{source}.{chance.choice('ab')}")
        options = {"code": chance.choice("12")} if job != "spark" else {}
        if job == "etl.b":
            options["airflow"] = {"dagRun": {"run_id": f"r{hours}"}, "taskInstance": {"map_index": chance.randrange(3)}}
        end = chance.choice(["COMPLETE", "COMPLETE", "COMPLETE", "FAIL", "ABORT", None])
        own = run(job, hours + chance.randrange(3) / 60, source, [written], end, **options)
        if end == "FAIL" and chance.random() < 0.5:
            own.append(own[-1] | {"eventType": "COMPLETE"})
        if chance.random() < 0.3:
            own += run(f"{job}.query.1", hours, target, "x", parent=own, **options)
        events += own
    return events


@pytest.mark.parametrize("seed", range(4))
def test_step_by_step_from_shuffled_and_repeated_events_equals_at_once(marquez, updated, tmp_path, seed):
    chance = random.Random(seed)
    events = history(chance)
    arriving = events + chance.sample(events, 30)
    chance.shuffle(arriving)
    while arriving:
        step = chance.randrange(1, 30)
        marquez.store(arriving[:step])
        del arriving[:step]
        # Some steps run out of time, and some are an audit's, which leaves out the history.
        updated(**chance.choice([{}, {}, {"seconds": 0}, {"history": False}]))
    in_order = EventLog()
    in_order.store(sorted(events, key=lambda event: event["eventTime"]))
    expected = at_once(in_order, tmp_path / "at once")
    assert content(updated()) == expected
    assert all(expected[name] for name in TABLES[:-2])


@pytest.mark.parametrize("seed", range(3))
def test_after_a_restore_or_retention_it_equals_a_new_one(marquez, updated, tmp_path, seed):
    chance = random.Random(seed)
    events = history(chance)
    marquez.store(events)
    before = content(updated())
    lost = events[60:] if seed else [event for event in events if event["eventTime"] < events[0]["eventTime"]]
    marquez.lose(lambda event: event in lost)
    # As many arrive anew, elsewhere in time.
    marquez.store(*(run("etl.c", 0.5, "s", "t") for _ in range(len(lost) // 4)))
    assert before != content(updated()) == at_once(marquez, tmp_path / "new")


def test_a_step_reads_what_is_new_and_counts_little_of_the_history(marquez, updated, monkeypatch):
    monkeypatch.setattr(updating, "_OLDER_SLICES", 10)
    marquez.store(*(run("job", 24 * day + 1, "s", "t") for day in range(300)))
    updated()
    marquez.events_read = marquez.events_counted = 0
    marquez.store(run("job", 0, "s", "t"))
    assert updated().sizes()["runs"] == 301
    assert (marquez.events_read <= 8, marquez.events_counted < 300) == (True, True)
    # An event that is months late is found when its slice has its turn.
    marquez.store(run("late", 24 * 100, "s", "t"))
    assert any(updated().sizes()["runs"] == 302 for _ in range(20))


def test_it_is_built_newest_first_and_goes_on_where_it_stopped(marquez, updated):
    marquez.store(*(run(f"job{day}", 24 * day + 1, "s", "t") for day in range(40)))
    graph = updated(seconds=0)
    assert (graph.progress.complete, 0 < graph.progress.share < 0.2) == (False, True)
    assert Key("ns", "job0") in {job.key for job in graph.jobs()}
    graph = updated()
    assert (graph.progress.complete, len(graph.jobs())) == (True, 40)
    assert marquez.events_read <= 80 + 8


def test_more_events_of_one_instant_than_a_page_has(marquez, updated):
    marquez.store(*(run(f"job{number}", 1) for number in range(30)))
    assert updated().sizes()["runs"] == 30


def test_an_event_from_a_clock_that_is_far_off_hides_no_other(marquez, updated):
    marquez.store(run("ahead", -24 * 365 * 50), run("behind", 24 * 365 * 50))
    updated()
    marquez.store(run("now", 0))
    assert len(updated().jobs()) == 3


def test_what_was_deleted_in_marquez_is_left_out_until_it_is_listed_again(marquez, updated):
    marquez.store(run("old", 1, "s", "t"), run("kept", 1, "s"))
    marquez.deleted = {Key("ns", "old"), Key("db", "t")}
    graph = updated()
    assert [one.key.name for one in graph.jobs() + graph.datasets()] == ["kept", "s"]
    marquez.deleted = set()
    assert updated().sizes() == {"jobs": 2, "datasets": 2, "runs": 2}


def test_a_name_that_breaks_marquezs_list_leaves_a_gap_in_its_own_namespace(marquez, updated):
    marquez.store(run("job", 1, "s", "t"), run("old", 1), run("", 1, namespace="bad"), run("x", 1, namespace="bad"))
    marquez.deleted = {Key("ns", "old")}
    graph = updated()
    assert sorted(job.key.name for job in graph.jobs()) == ["", "job", "x"]
    assert graph.progress.gaps == ["Marquez cannot list the namespace bad, so what was deleted there may show."]


def test_a_job_without_a_known_success_has_the_edges_that_marquez_draws(marquez, updated):
    job, target = Key("ns", "job"), Key("db", "t")
    marquez.declared = {job: ([], [target])}
    for ends in ([], ["FAIL"]):
        marquez.store(*(run("job", 1, end=end) for end in ends))
        graph = updated()
        ((found,), (dataset,)) = graph.jobs(), graph.datasets()
        assert ([edge.dataset for edge in found.outputs], dataset.written_at) == ([target], None)
        assert target in graph.updates()
    marquez.store(run("job", 0, writes="other"))
    assert [edge.dataset.name for edge in updated().jobs()[0].outputs] == ["other"]


def test_declared_edges_outlast_marquezs_failures_and_are_asked_for_again(marquez, updated):
    def outputs():
        return [edge.dataset.name for job in updated().jobs() if job.key.name == "job" for edge in job.outputs]

    marquez.declared, marquez.broken = {Key("ns", "job"): ([], [Key("db", "t")])}, {"lineage": 500}
    assert (outputs(), len(updated().jobs())) == ([], 1)
    marquez.broken = {}
    assert outputs() == ["t"]
    marquez.broken = {"lineage": 500}
    marquez.store(run("job", 1, end="FAIL"))
    assert outputs() == ["t"]
    marquez.declared[Key("ns", "")] = ([], [])  # which breaks the namespace's list
    assert outputs() == ["t"]


def test_a_graph_of_another_layout_is_built_anew(marquez, access):
    marquez.store(run("job", 1, "s", "t"))
    for change in ("SELECT", "UPDATE lineage_graph.state SET layout = 1; DROP TABLE lineage_graph.jobs"):
        with psycopg.connect(access["url"]) as connection:
            connection.execute(change)
        with Graph(marquez, access) as graph:
            graph.update()
            with graph.db.reading():
                assert len(graph.jobs()) == 1


def test_it_keeps_out_of_an_empty_database(marquez, access):
    with psycopg.connect(access["url"]) as connection:
        connection.execute("DROP TABLE airflows")
    with Graph(marquez, access) as graph, pytest.raises(AgentError, match="is empty"):
        graph.update()


def test_several_hosts_may_update_it_at_once(marquez, access, tmp_path):
    marquez.store(history(random.Random(0)))

    def update(_):
        with Graph(marquez, access) as graph:
            graph.update()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(update, range(3)))
    with Graph(marquez, access) as graph, graph.db.reading():
        assert content(graph) == at_once(marquez, tmp_path)


def test_reading_a_week_touches_no_older_event(marquez, access):
    marquez.store(*(run("etl", hours) for hours in [*range(1, 41), *range(500, 700)]))
    with Graph(marquez, access) as graph:
        graph.update()
        with graph.db.writing():
            graph.db.ask("ANALYZE events")
    touched = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relid = 'events'::regclass"
    with Graph(marquez, access) as graph, graph.db.reading():
        assert len(graph.events(updating.recent(), END_OF_TIME)) == 40
        assert graph.db.value(touched) < 200  # the 80 events, once by their time and once by their run
