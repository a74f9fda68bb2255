"""The report in a real browser."""

import random
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from event_log import EventLog, run, table
from lineage_agent import report
from lineage_agent.graph.model import Key
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.questions.walk import downstream, upstream, walk
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.report import page as template
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.tags.declarations import parse
from lineage_agent.report import build

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

NOW = datetime(2026, 3, 16, 12, tzinfo=UTC)
HOSTILE = [
    "</script><script>document.title='run'</script>",
    "<img src=x onerror=\"document.title='run'\">",
    "<!--<script> $data ${style} {{ 7*7 }} &amp; '\\",
    "__proto__",
]


class Week:
    def __init__(self, *runs):
        self.sent = [event for events in runs for event in events]

    def run(self, job, hours_ago, seconds, inputs=(), outputs=(), end="COMPLETE", rows=None, column="id", error=None):
        start = NOW - timedelta(hours=hours_ago)
        fields = [{"name": column, "type": column}]
        facets = {"schema": {"fields": fields}, "outputStatistics": {"rowCount": rows}}
        base = {
            "run": {"runId": str(len(self.sent)), "facets": {"errorMessage": {"message": error}}},
            "job": {"namespace": "n", "name": job, "facets": {"documentation": {"description": job}}},
            "inputs": [{"namespace": "n", "name": name} for name in inputs],
            "outputs": [
                {"namespace": "n", "name": name, "facets": facets | {"documentation": {"description": name}}}
                for name in outputs
            ],
        }
        for kind, moment in (("START", start), (end, start + timedelta(seconds=seconds))):
            self.sent.append(base | {"eventType": kind, "eventTime": moment.isoformat()})


def check(name, status, **more):
    days = [{"ok": 0, "breach": 0, "unknown": 0} for _ in range(7)]
    days[-1][status] = 1
    row = {"host": "one", "table": False, "kind": name, "subject": None, "message": name, "silent": False}
    return row | {"name": name, "status": status, "at": NOW.timestamp(), "days": days, **more}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium or not all(path.exists() for path in template.LIBRARIES.values()):
        pytest.skip(f"These are not all installed: chromium {' '.join(template.LIBRARIES)}")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def show(browser, tmp_path, monkeypatch):
    """Opens a report. The test fails if the page asks for anything but itself, or has an error."""
    page, complaints, file = browser.new_page(viewport={"width": 1400, "height": 900}), [], tmp_path / "report.html"
    page.on("pageerror", complaints.append)
    page.on("console", complaints.append)
    page.on("request", lambda it: it.url.startswith((file.as_uri(), "blob:")) or complaints.append(it.url))

    def show(week, checks=(), warnings=(), environment="test", links=None, **declared):
        monitors = [{"checks": checks, "warnings": warnings}]
        marquez = EventLog()
        marquez.store(week.sent)
        monkeypatch.setattr(report, "_of_monitor", lambda _: (links or {}, parse(**declared)))
        with Graph(marquez, folder=tmp_path) as graph:
            file.write_text(build(graph, Period(NOW, 7), 48, environment, monitors)["page"], "utf-8")
        page.goto("about:blank")
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert complaints == []


def tiles(page):
    return page.locator(".tile b").all_text_contents()


def drawn(page, summary):
    expect(page.locator("#shown")).to_contain_text(f"Showing {summary}")
    return sorted(title.partition("\n")[0] for title in page.locator(".node title").all_text_contents())


def find(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")


def test_figures(show):
    week = Week()
    week.run("old", 100, 40, ["raw"], ["archive"], rows=200)
    week.run("load", 26, 10, ["raw"], ["orders"], rows=1000)
    week.run("load", 2, 20, ["raw"], ["orders"], rows=300, column="key")
    week.run("send", 1, 5, ["orders"], end="FAIL", error="No route to db://me:hunter2@crm\nTraceback")
    page = show(week, [check("marquez", "ok"), check("disk", "breach"), check("canary", "ok", silent=True)])

    assert tiles(page) == ["75%", "1.5K", "1 of 2", "1", "40 s", "1 of 3"]
    plotted = page.evaluate("Object.values(Chart.instances).map((chart) => chart.data.datasets[0].data)")
    assert plotted == [
        [None, None, 1, None, None, 1, 0.5],
        [None, None, 200, None, None, 1000, 300],
        [0, 0, 1, 1, 0, 1, 1],
        [None, None, 40, None, None, 10, 20],
    ]
    assert drawn(page, "3 of 3 datasets, 3 jobs") == ["archive", "load", "old", "orders", "raw", "send"]
    concerns = [text.partition("\n")[0] for text in page.locator("#details .flagged").all_inner_texts()]
    assert concerns == ["send", "disk on one", "canary on one", "orders", "archive"]
    assert "No route to db://***@crm" in page.inner_text("#details")
    assert "hunter2" not in page.content()
    page.click("#jobs th >> text=p95 time")
    assert page.locator("#jobs td:last-child").all_text_contents() == ["40 s", "20 s", "\N{EN DASH}"]


def test_missing_data_is_not_shown_as_fine(show):
    page = show(Week(), warnings=["The monitor's results from two are missing."])
    assert tiles(page) == ["No data"] * 6
    assert page.locator("canvas").count() == 0
    expect(page.locator("#gaps")).to_contain_text("from two are missing", use_inner_text=True)
    expect(page.locator("#details")).to_contain_text("No run has ended")


def test_names_stay_text(show):
    week = Week()
    for name in HOSTILE:
        week.run(name, 3, 1, outputs=[name])
        week.run(name, 2, 1, outputs=[name], column=name)
        week.run(name, 1, 1, outputs=[name], column=name, end="FAIL", error=name)
    page = show(week, [check(name, "breach") for name in HOSTILE], HOSTILE, HOSTILE[0])

    assert drawn(page, "4 of 4 datasets") == sorted(HOSTILE * 2)
    for part in ("gaps", "details", "health", "drift", "datasets", "jobs"):
        assert all(name in page.text_content(f"#{part}") for name in HOSTILE)
    for name in HOSTILE:
        find(page, name)
        assert page.text_content("#details h2") == name
        page.click("#details h3:has-text('Columns') + .item a")
        assert page.text_content("#details h2") == name
        page.reload()
        assert page.text_content("#details h2 + small").endswith(f") of {name}")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 4)
    assert page.title() == f"Lineage report · {HOSTILE[0]} · 2026-03-16"


def test_a_thousand_datasets(show):
    week = Week()
    for number in range(1000):
        # Chains of ten, which hang on one dataset. That one reads itself.
        source = number - 1 if number % 10 else 0
        week.run(f"job{number}", 1, 1, [f"t{source}"], [f"t{number}"], column=f"only_in_{number}")
    page = show(week)
    assert len(drawn(page, "1,000 of 1,000 datasets, 1,000 jobs")) == 2000
    assert len(set(page.eval_on_selector_all(".node", "all => all.map((it) => it.getAttribute('transform'))"))) == 2000

    find(page, "ONLY_IN_555")
    page.click("#details h2 + small a")
    assert drawn(page, "5 of 1,000")[4:] == ["t553", "t554", "t555", "t556", "t557"]
    page.select_option("#reach", "1")
    assert drawn(page, "3 of 1,000") == ["job555", "job556", "t554", "t555", "t556"]
    page.click(".node.dataset >> text='t556' >> visible=true")
    expect(page.locator("#details h2")).to_have_text("t556")
    assert drawn(page, "3 of 1,000")[2:] == ["t555", "t556", "t557"]

    before = page.locator(".chosen .box").bounding_box()
    page.mouse.move(before["x"], before["y"] - 80)
    page.mouse.down()
    page.mouse.move(before["x"] + 50, before["y"] - 80)
    page.mouse.up()
    assert page.locator(".chosen .box").bounding_box()["x"] == pytest.approx(before["x"] + 50, abs=1)
    page.click("#zoom-in")
    assert page.locator(".chosen .box").bounding_box()["width"] == pytest.approx(before["width"] * 1.5, rel=0.05)

    page.fill("#datasets input", "t99")
    assert page.locator("#datasets tbody tr").count() == 11
    page.click("#whole")
    drawn(page, "1,000 of 1,000")


def sql(job, reads, *writes, hours=3, **more):
    return run(job, hours, reads, list(writes), job_facets={"sql": {"query": "INSERT"}}, **more)


@pytest.fixture
def shop():
    dag = run("etl", 2, airflowDagRun={"dagRun": {"run_id": "manual__2026-03-16T10:00:00+00:00"}})
    task = run("etl.group.clean", 2, parent=dag, airflow={"dagRun": {"run_id": "manual__2026-03-16T10:00:00+00:00"}})
    cleaned = table(
        "stage.orders", "mail total", mail="raw.orders.email", total="raw.orders.amount", indirect="raw.orders.status"
    )
    return Week(
        dag,
        task,
        sql("etl.group.clean.query.1", "raw.orders", cleaned, parent=task),
        sql("sum", "stage.orders", table("public.top", "who sum", who="stage.orders.mail", sum="stage.orders.total")),
        run("export", 1, "public.top", "top.csv"),
    )


def listed(page, title):
    """The first line of each entry of a list beside the graph."""
    entries = f"xpath=//aside/div[@class='item'][preceding-sibling::h3[1][starts-with(., '{title}')]]/div"
    return [" ".join(text.split()) for text in page.locator(entries).all_inner_texts()]


def test_a_column_is_traced_both_ways_and_has_an_address(show, shop):
    page = show(shop)
    find(page, "orders.total")
    assert drawn(page, "4 edges") == [
        "public.top.sum",
        "raw.orders.amount",
        "raw.orders.status",
        "stage.orders.total",
        "top.csv",
    ]
    assert listed(page, "Comes from") == ["amount values", "status filter or join"]
    assert listed(page, "Goes to") == ["sum values", "top.csv columns unknown"]
    assert [page.locator(f".edge.{how}").count() for how in ("values", "filter", "uncertain")] == [2, 1, 1]
    page.select_option("#follow", "values")
    assert drawn(page, "2 edges") == ["public.top.sum", "raw.orders.amount", "stage.orders.total"]

    page.click(".node.column >> text='amount'")  # of a source, which no job has described
    assert page.url.endswith("#dataset=raw.orders&column=amount&namespace=db")
    page.go_back()
    expect(page.locator("#details h2")).to_have_text("total")
    page.go_forward()
    page.reload()
    assert listed(page, "Goes to")[:2] == ["total values", "sum values"]
    page.goto(page.url.replace("amount", "dropped"))
    expect(page.locator("#details")).to_contain_text("no longer has what this address names")


def test_the_trace_gives_the_answers_of_impact_and_origin(show, tmp_path):
    chance, runs = random.Random(18), []

    def column(sources):
        return f"{chance.choice(sources)}.{chance.choice('abc')}"

    for number in range(70):
        reads, outputs = [f"t{n}" for n in chance.sample(range(40), chance.randint(0, 2))], []
        # A job's second run writes its tables again, from other sources.
        for target in chance.sample([number % 40, (number + 1) % 40], chance.choice([0, 1, 1, 1, 2, 2])):
            known = {name: f"{column(reads)} {column(reads)}" for name in "abc" if reads and chance.random() < 0.8}
            link = {"symlinks": {"identifiers": [{"namespace": "db", "name": f"t{target + 1}"}]}}
            indirect = column(reads) if reads and chance.random() < 0.2 else ""
            outputs.append(table(f"t{target}", "a b c", "db", indirect, link if target % 13 == 0 else None, **known))
            for field in outputs[-1]["facets"].get("columnLineage", {}).get("fields", {}).values():
                field["inputFields"][0]["transformations"] = [{"type": chance.choice(["DIRECT", "INDIRECT"])}]
        more = {"lineageStack_unresolved": {"items": [{"name": "", "reason": "x"}]}} if number % 9 == 0 else {}
        more |= {"job_facets": {"sql": {"query": "INSERT"}}} if number % 5 else {}
        end = "FAIL" if number % 11 == 0 else "COMPLETE"
        runs.append(run(f"job{number % 40}", 80 - number, " ".join(reads), outputs, end, code="1", **more))
    traced = show(Week(*runs)).evaluate("""columns.concat(datasets).map((node) => [
        node.dataset.name, node.kind === "column" ? node.name : null,
        [downstream, upstream].map((way) => walk(node, way).map((hop) =>
            [hop.job.name, hop.end ? fullName(hop.end) : "", hop.how, hop.uncertain]))
    ])""")

    def plain(name):
        """Either of a symlink's two names may be reached first."""
        return re.sub(r"^t(1|14|27|40)\b", lambda found: f"t{int(found[1]) - 1}", name)

    kinds = set()
    with Graph(EventLog(), folder=tmp_path) as graph, graph.db.reading():
        view = View(graph.db)
        for dataset, name, both in traced:
            for way, hops in zip((downstream, upstream), both, strict=True):
                expected = walk(view, [Node(Key("db", dataset), name)], way)
                assert {(job, plain(end), how, doubt) for job, end, how, doubt in hops} == {
                    (hop.job.key.name, plain(hop.end.name if hop.end else ""), hop.how, hop.uncertain)
                    for hop in expected
                }, (dataset, name, way)
                kinds |= {(hop.how, hop.uncertain) for hop in expected}
    assert {("values", False), ("filter", False), ("unknown", True), ("dataset", True)} <= kinds


def test_tags_owners_and_broken_rules(show, shop):
    datasets = [{"name": "orders.email", "tags": ["pii"]}, {"name": "public.top", "owners": ["finance"]}]
    page = show(shop, datasets=datasets, tags=[{"name": "pii", "forbidden_in": ["public.*"]}])
    drawn(page, "4 of 4")
    assert sorted(page.locator(".badge").all_text_contents()) == ["pii", "pii", "pii", "pii?"]
    page.fill("#search", "pii")
    found = page.locator("#matches a").all_text_contents()
    assert found[4:] == ["public.top.who", "raw.orders.email", "stage.orders.mail"]
    page.fill("#search", "")
    page.click("#details .flagged.bad:has-text('which is forbidden in public.*') a")
    expect(page.locator("#details")).to_contain_text("pii: Comes from raw.orders.email.")
    page.click("#details h2 + small a")
    expect(page.locator("#details")).to_contain_text("Ownersfinance")


@pytest.mark.parametrize(
    ("major", "of_task", "of_dag"),
    [
        (3, "runs/{}/tasks/group.clean", "runs/{}"),
        (2, "grid?dag_run_id={}&task_id=group.clean", "grid?dag_run_id={}"),
    ],
)
def test_links_to_marquez_and_to_airflows_runs(show, shop, major, of_task, of_dag):
    airflow = {"url": "https://flow/a/", "major": major, "namespace": "ns"}
    page = show(shop, links={"marquez": "https://graph:5443", "airflow": airflow})

    def links(name):
        find(page, name)
        return page.eval_on_selector_all(".outside a", "all => all.map((it) => it.href)")

    task, dag = (
        "https://flow/a/dags/etl/" + one.format("manual__2026-03-16T10%3A00%3A00%2B00%3A00")
        for one in (of_task, of_dag)
    )
    assert links("query.1") == ["https://graph:5443/lineage/job/ns/etl.group.clean.query.1", task]
    assert links("etl") == ["https://graph:5443/lineage/job/ns/etl", dag]
    assert links("export") == ["https://graph:5443/lineage/job/ns/export"]
    assert links("top.csv") == ["https://graph:5443/lineage/dataset/db/top.csv"]
    assert links("email") == ["https://graph:5443/datasets/column-level/db/raw.orders"]


def test_the_audit_and_the_pages_age(show, shop):
    offender = {"name": "export", "reason": "BashOperator names no dataset", "count": 3, "example": "try 1"}
    audit = {"tries": 1, "dag_runs": None, "tasks": 0.75, "columns": 0.99999, "offenders": {"tasks": [offender]}}
    page = show(shop, [check("audit", "ok", audit=audit)])
    assert page.locator("#audit b").all_text_contents() == ["100%", "None to count", "75%", "99.9%"]
    page.click("#audit .item:has-text('BashOperator names no dataset (3, such as try 1)') a")
    expect(page.locator("#details h2")).to_have_text("export")
    page.clock.set_fixed_time(NOW + timedelta(hours=3))
    page.evaluate("drawAge()")
    assert page.text_content("#age") == "As of 2026-03-16 12:00 UTC, 3 h ago"


def test_a_large_graph_and_a_wide_trace_show_their_nearest_part(show, monkeypatch):
    asset = template._asset
    monkeypatch.setattr(template, "_asset", lambda name: asset(name).replace("MOST_NODES = 2500", "MOST_NODES = 50"))
    wide = table("wide", **{f"c{number}": "s.a" for number in range(200)})
    page = show(Week(sql("all", "s", wide), *(run(f"job{number}", 1, "busy", f"t{number}") for number in range(30))))
    assert "busy" in drawn(page, "the nearest 20 of 33 datasets, 30 jobs")
    find(page, "s.a")
    assert len(drawn(page, "the nearest 170 of 200 edges")) == 171
    page.click("text=Show 160 more")
    assert len(listed(page, "Goes to")) == 200
