"""The report in a real browser."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from event_log import EventLog
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.report import page as template
from lineage_agent.graph.report.period import Period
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
    def __init__(self):
        self.sent = []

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
def show(browser, tmp_path):
    """Opens a report. The test fails if the page asks for anything but itself, or has an error."""
    page, complaints, file = browser.new_page(viewport={"width": 1400, "height": 900}), [], tmp_path / "report.html"
    page.on("pageerror", complaints.append)
    page.on("console", complaints.append)
    page.on("request", lambda it: it.url.startswith((file.as_uri(), "blob:")) or complaints.append(it.url))

    def show(week, checks=(), warnings=(), environment="test"):
        monitors = [{"checks": checks, "warnings": warnings}]
        marquez = EventLog()
        marquez.store(week.sent)
        with Graph(marquez, folder=tmp_path) as graph:
            file.write_text(build(graph, Period(NOW, 7), 48, environment, monitors)["page"], "utf-8")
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
        assert page.text_content("#details .item:last-child .pair > :first-child") == name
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
