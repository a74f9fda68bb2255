"""report.yml on a stack that has run pipelines."""

import json
import re


def test_the_page_shows_what_marquez_holds(stack, tmp_path):
    path = tmp_path / "new folder" / "report.html"
    ended = "SELECT count(*) FROM runs WHERE job_name = 'lineage_canary.copy' AND current_run_state = 'COMPLETED'"
    stack.run("solo", "systemctl start lineage-monitor-pulse.service", check=False)
    before = int(stack.marquez_sql("solo", ended))
    play = stack.play("report", "-v", variables={"lineage_report_path": str(path)})

    assert "<!doctype" not in play.output
    assert path.stat().st_mode & 0o777 == 0o600
    data = json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', path.read_text())[1])
    assert data["gaps"] == []
    (canary,) = (job for job in data["jobs"] if job["name"] == "lineage_canary.copy")
    assert 0 < before <= canary["runs"]["completed"]
    (source,), (target,) = ([data["datasets"][place] for place in canary[side]] for side in ("inputs", "outputs"))
    assert (source["name"].rpartition(".")[2], target["freshness"]) == ("orders", "fresh")
    assert [one["column"] for column in target["columns"] for one in column["sources"]] == ["customer_id", "amount"]
    assert "shop.analytics.customer_segments" in [dataset["name"] for dataset in data["datasets"]]
    assert "marquez" in [check["kind"] for check in data["checks"]]
