"""A script's events, as they lie in the spool."""

import json
from contextlib import suppress

import pytest
from openlineage.client import event_v2, facet_v2

from lineage_agent.base import paths
from lineage_agent.emitter import Dataset, Run

ORDERS = Dataset("postgres://db:5432", "shop.raw.orders", schema={"total": "numeric"})
REPORT = Dataset("file", "/srv/report.csv", schema={"sum": "numeric"}, lineage={"sum": [ORDERS.column("total")]})


def events(spool):
    return [json.loads(path.read_bytes()) for path in sorted(spool.glob("queue/*"))]


def test_a_run_reaches_every_spool_of_the_host(spool, monkeypatch):
    monkeypatch.setattr(paths, "SPOOLS", spool.parent)
    (spool.parent / "other").mkdir()
    with Run("export", namespace="cron") as run:
        run.outputs.append(REPORT)
    start, end = events(spool)
    assert events(spool.parent / "other") == [start, end]
    assert (start["eventType"], end["eventType"], start["outputs"]) == ("START", "COMPLETE", [])
    assert start["run"]["runId"] == end["run"]["runId"] == run.run_id
    assert (end["job"]["namespace"], end["job"]["name"]) == ("cron", "export")
    assert end["inputs"][0]["facets"]["schema"]["fields"] == [{"name": "total", "type": "numeric"}]
    assert end["outputs"][0]["facets"]["columnLineage"]["fields"] == {
        "sum": {"inputFields": [{"namespace": ORDERS.namespace, "name": ORDERS.name, "field": "total"}]}
    }


def test_the_official_client_accepts_every_part(spool):
    with suppress(KeyError), Run("export", outputs=[REPORT], spools=[spool]):
        raise KeyError("total")
    event = events(spool)[1]
    event_v2.RunEvent(
        **{key: value for key, value in event.items() if key != "schemaURL"} | {"run": event_v2.Run(**event["run"])}
    )
    facets = event["run"]["facets"] | event["job"]["facets"] | event["outputs"][0]["facets"]
    shapes = {
        "errorMessage": facet_v2.error_message_run.ErrorMessageRunFacet,
        "jobType": facet_v2.job_type_job.JobTypeJobFacet,
        "dataSource": facet_v2.datasource_dataset.DatasourceDatasetFacet,
        "schema": facet_v2.schema_dataset.SchemaDatasetFacet,
        "columnLineage": facet_v2.column_lineage_dataset.ColumnLineageDatasetFacet,
    }
    assert facets.keys() == shapes.keys()
    for name, facet in facets.items():
        built = shapes[name](**{key: value for key, value in facet.items() if not key.startswith("_")})
        assert facet["_schemaURL"].split("/")[-3:] == built._get_schema().split("/")[-3:]


@pytest.mark.parametrize(
    ("error", "kind"),
    [(ValueError("x"), "FAIL"), (KeyboardInterrupt(), "FAIL"), (SystemExit(3), "FAIL"), (SystemExit(0), "COMPLETE")],
)
def test_the_way_out_decides_and_the_exception_goes_on(spool, error, kind):
    with pytest.raises(type(error)) as raised, Run("export", spools=[spool]):
        raise error
    end = events(spool)[1]
    assert (raised.value, end["eventType"], "errorMessage" in end["run"]["facets"]) == (error, kind, kind == "FAIL")


def test_logins_in_urls_stay_out(spool):
    url = "postgres://me:s3cr3t@db:5432"
    with suppress(OSError), Run("export", inputs=[Dataset(url, "t")], spools=[spool]):
        raise OSError(url)
    end = events(spool)[1]
    assert end["run"]["facets"]["errorMessage"]["message"] == "OSError: postgres://***@db:5432"
    assert "s3cr3t" not in json.dumps(end)


def test_faults_are_logged_and_the_rest_is_reported(spool, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(paths, "SPOOLS", tmp_path / "missing")
    odd = Dataset("file", "odd", lineage={"a": ["total"]})
    for run in (
        Run("export"),
        Run(None, spools=[spool]),
        Run("export", inputs=ORDERS, outputs=["orders", Dataset("", "x"), odd], spools=[tmp_path / "gone", spool]),
    ):
        with run:
            pass
    for words in ("there is no spool", "NoneType", "str is no Dataset", "dataset.column(name)", "cannot write"):
        assert words in caplog.text
    _, end = events(spool)
    assert [dataset["name"] for dataset in end["inputs"] + end["outputs"]] == [ORDERS.name, "odd"]


def test_a_forked_child_does_not_end_the_run(spool, start_python):
    script = (
        "import os, sys; from lineage_agent.emitter import Run\n"
        "with Run('export', spools=sys.argv[1:]): os.wait() if os.fork() else sys.exit(1)"
    )
    assert start_python("-c", script, spool).wait() == 0
    assert [event["eventType"] for event in events(spool)] == ["START", "COMPLETE"]


def test_pairs_in_an_error_are_masked(spool):
    with suppress(OSError), Run("export", spools=[spool]):
        raise OSError("host=db password=hunter2, then https://api.example.com/v1?api_key=hunter3&page=2")
    end = events(spool)[1]
    assert "?api_key=***&page=2" in end["run"]["facets"]["errorMessage"]["message"]
    assert "hunter" not in json.dumps(end)


def test_a_hidden_folder_is_no_spool(spool, monkeypatch):
    monkeypatch.setattr(paths, "SPOOLS", spool.parent)
    (spool.parent / ".retired").mkdir()
    with Run("export"):
        pass
    assert (len(events(spool)), list((spool.parent / ".retired").iterdir())) == (2, [])


def test_a_script_that_a_task_started_is_its_child(spool, monkeypatch, caplog):
    run_id = "01a2c5ba-6692-7459-9bdc-19efb9f5889d"
    for parent in (f"team/etl.export/{run_id}", "team/etl.export/{{ run_id }}"):
        monkeypatch.setenv("OPENLINEAGE_PARENT_ID", parent)
        with Run("export", spools=[spool]):
            pass
    first, second, third, _ = (event["run"]["facets"].get("parent") for event in events(spool))
    assert first == second
    assert (first["run"], first["job"]) == ({"runId": run_id}, {"namespace": "team", "name": "etl.export"})
    assert third is None
    assert "Ignored OPENLINEAGE_PARENT_ID" in caplog.text
