"""People log in at Keycloak, in Chromium. The tests run in order."""

import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from stack import Airflow, wait_for

ORDERS = f"/api/v1/namespaces/file/datasets/{quote('/srv/orders', safe='')}"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def urls(stack):
    flow, graph = (f"https://{stack.address(host)}" for host in ("flow", "graph"))
    return {"airflow": f"{flow}:8443", "report": f"{flow}:8444", "marquez": f"{graph}:5443"}


@pytest.fixture(scope="module", autouse=True)
def exported(stack):
    stack.run("flow", "airflow dags trigger export")
    wait_for("the run's lineage", lambda: stack.request("graph", "GET", f"http://127.0.0.1:5000{ORDERS}")[0] == 200)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])


@pytest.fixture
def visit(browser):
    """Opens the address in a new browser, and logs that person in at the issuer."""
    context = browser.new_context(ignore_https_errors=True)
    context.set_default_timeout(120_000)

    def visit(person, url, button=None):
        page = context.new_page()
        page.goto(url)
        if button:
            page.get_by_text(button).click()
        page.fill("#username", person)
        page.fill("#password", f"MADEUP-{person}")
        page.click("#kc-login")
        page.wait_for_url(lambda now: now.split("/")[2] == url.split("/")[2])
        return page

    yield visit
    context.close()


@pytest.fixture(scope="module")
def done(stack):
    """The statuses of a change that has reached Marquez. Its stand-in lacks most of those routes."""
    return (
        {200, 404, 405} if "standin" in stack.run("graph", "docker inspect -f '{{.Config.Image}}' marquez") else {200}
    )


def send(page, method, path, body=None):
    """As the UI does it."""
    script = """([path, method, body]) => fetch(path, {
        method, headers: {"Content-Type": "application/json"}, body: body && JSON.stringify(body),
    }).then((answer) => answer.status)"""
    return page.evaluate(script, [path, method, body])


def test_a_reader_arrives_where_they_asked_and_can_change_nothing(stack, visit, urls):
    page = visit("reader", urls["marquez"] + ORDERS)
    expect(page.locator("body")).to_contain_text('"/srv/orders"')
    assert [send(page, "POST", f"{ORDERS}/tags/PII"), send(page, "DELETE", ORDERS)] == [403, 403]
    refusal = '"reader":"reader@company.test","port":5443,"method":"DELETE"'
    assert refusal in stack.run("graph", "journalctl -t lineage_gateway -o cat")


def test_one_login_opens_the_report_and_its_link_opens_the_run_in_airflow(visit, urls):
    page = visit("reader", urls["marquez"] + ORDERS)
    page.goto(urls["report"] + "/#job=export.add_up")
    page.goto(page.get_by_role("link", name="Last run in Airflow").get_attribute("href"))
    page.get_by_text("Sign in with oidc").click()
    expect(page.get_by_role("heading", name="add_up")).to_be_visible()


def test_the_reports_link_opens_marquezs_ui_with_the_declared_tag_and_description(stack, visit, urls):
    if "marquez-web.service" not in stack.invocations("graph"):
        pytest.skip("the sandbox has no image of Marquez's UI")
    stack.run("graph", "lineage-agent monitor pulse", check=False)
    page = visit("reader", urls["report"])
    page.goto(urls["report"] + "/#dataset=/srv/orders")
    link = page.get_by_role("link", name="Marquez ↗").get_attribute("href")
    page.goto(link)
    expect(page.get_by_text("export.add_up").first).to_be_visible()
    page.goto(f"{link}?tableLevelNode=dataset:file:/srv/orders")
    expect(page.get_by_text("One line for each order.").first).to_be_visible()
    expect(page.get_by_text("GOLD", exact=True)).to_be_visible()


def test_someone_in_no_group_gets_nowhere(visit, urls):
    page = visit("outsider", urls["marquez"] + ORDERS)
    expect(page.locator("body")).to_contain_text("outsider@company.test is in no group of gateway_groups")
    assert send(page, "GET", ORDERS) == 401
    assert page.goto(urls["report"]).status == 403


def test_an_editor_tags_and_describes_and_cannot_delete(stack, visit, urls, done):
    page = visit("editor", urls["marquez"] + ORDERS)
    assert send(page, "PUT", "/api/v1/tags/CHECKED", {"description": "Seen by a steward"}) in done
    assert send(page, "POST", f"{ORDERS}/tags/CHECKED") == 200
    assert "CHECKED" in stack.request("graph", "GET", f"http://127.0.0.1:5000{ORDERS}")[1]["tags"]
    assert send(page, "DELETE", f"{ORDERS}/tags/CHECKED") in done
    assert [send(page, "DELETE", path) for path in (ORDERS, "/api/v1/namespaces/file")] == [403, 403]
    assert send(page, "POST", "/api/v1/lineage", {}) == 401


def test_airflow_gives_the_roles_of_the_groups(stack, visit, urls):
    visit("admin", urls["airflow"], "Sign in with oidc")
    query = """SELECT r.name FROM ab_user u JOIN ab_user_role m ON m.user_id = u.id JOIN ab_role r ON r.id = m.role_id
               WHERE email = '{}@company.test' AND username LIKE 'oidc%' AND r.name <> 'Public'"""
    assert [stack.airflow_sql("flow", query.format(person)) for person in ("admin", "reader")] == ["Admin", "Viewer"]


def test_airflow_gets_no_session_of_the_report(stack, visit, urls):
    """A listener takes the webserver's place for one request."""
    page = visit("reader", urls["report"])
    stack.run("flow", "systemctl stop airflow-webserver")
    listen = "import socket; c = socket.create_server(('127.0.0.1', 8080)).accept()[0]; print(c.recv(9999))"
    stack.run("flow", ["systemd-run", "--unit=listener", "python3", "-c", listen])
    try:
        wait_for("the listener", lambda: stack.run("flow", "ss -Hltn sport = :8080"))
        page.goto(urls["airflow"])
        heard = wait_for("the request", lambda: stack.run("flow", "journalctl -u listener -o cat | grep GET || true"))
    finally:
        stack.run("flow", "systemctl start airflow-webserver")
    assert ("lineage-report-state=" in heard, "-session=" in heard) == (True, False)
    Airflow(stack, "flow").await_health()


def test_an_admin_deletes_until_they_log_out(visit, urls, done):
    page = visit("admin", urls["marquez"] + ORDERS)
    assert send(page, "DELETE", "/api/v1/namespaces/company/jobs/export.add_up") in done
    page.goto(urls["marquez"] + "/oauth/logout")
    assert send(page, "DELETE", ORDERS) == 401


def test_the_proof_and_the_monitor_need_neither_the_issuer_nor_the_guard(stack):
    stack.run("office", "systemctl stop keycloak")
    assert stack.play("site", "--skip-tags=verify").changed == 0
    stack.run("graph", "systemctl stop lineage-gateway-guard.socket lineage-gateway-guard.service")
    assert "Lineage works" in stack.play("verify", variables={"lineage_audit_hours": 0}).text
    assert "OK marquez" in stack.run("flow", "lineage-agent monitor pulse", check=False)


def test_a_change_is_refused_while_the_issuer_does_not_answer(stack):
    play = stack.play("site", "--tags=gateway", variables={"gateway_groups": {"readers": ["sales"]}}, fails=True)
    assert f"Cannot reach {stack.address('office')}:8443" in play.text
    assert "sales" not in stack.run("graph", "cat /etc/lineage-gateway/guard.json")
