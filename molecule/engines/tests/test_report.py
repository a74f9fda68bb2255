"""The report of a stack that has run pipelines."""

import time
from functools import partial

from stack import report_data


def test_the_page_shows_what_marquez_holds(stack, tmp_path):
    path = tmp_path / "new folder" / "report.html"
    ended = "SELECT count(*) FROM runs WHERE job_name = 'lineage_canary.copy' AND current_run_state = 'COMPLETED'"
    stack.run("solo", "systemctl start lineage-monitor-pulse.service", check=False)
    before = int(stack.marquez_sql("solo", ended))
    play = stack.play("report", "-v", variables={"lineage_report_path": str(path)})

    assert "<!doctype" not in play.output
    assert path.stat().st_mode & 0o777 == 0o600
    data = report_data(path.read_text())
    assert data["gaps"] == []
    (canary,) = (job for job in data["jobs"] if job["name"] == "lineage_canary.copy")
    assert 0 < before <= canary["runs"]["completed"]
    (source,), (target,) = ([data["datasets"][place] for place in canary[side]] for side in ("inputs", "outputs"))
    assert (source["name"].rpartition(".")[2], target["freshness"]) == ("orders", "fresh")
    columns = [column["name"] for dataset in data["datasets"] for column in dataset["columns"]]
    rows = [row for flow in canary["flows"] for output in flow["outputs"] for row in output["sources"]]
    assert {columns[source] for _, *sources in rows for source in sources if source >= 0} == {"customer_id", "amount"}
    assert "shop.analytics.customer_segments" in [dataset["name"] for dataset in data["datasets"]]
    assert "marquez" in [check["kind"] for check in data["checks"]]


def test_the_gateway_serves_a_current_page_to_a_login(stack):
    password = stack.run("solo", "cat /etc/lineage-report/admin.password")
    ask = partial(stack.report, "solo", url=f"https://{stack.address('solo')}:8444", ca="/etc/lineage-stack/tls/ca.pem")
    assert [ask(login) for login in ("", "admin:wrong")] == ["401", "401"]
    asked = time.time()
    data = report_data(ask(f"admin:{password}"))
    assert (data["served"], data["gaps"], data["end"] > asked - 60) == (True, [], True)
    assert (data["links"]["airflow"]["major"], any(job["dag_run"] for job in data["jobs"])) == (3, True)
    direct = "import socket; socket.socket(socket.AF_UNIX).connect('/run/lineage-monitor-report.sock')"
    assert "PermissionError" in stack.run("solo", f'runuser -u airflow -- python3 -c "{direct}" 2>&1', check=False)
