import json

import pytest

from lineage_agent.airflow_lineage import run_notes


def event(kind="START", job_type="TASK", run_id="manual_1"):
    airflow = {
        "dagRun": {"dag_id": "etl", "run_id": run_id, "conf": {"region": "north"}},
        "task": {"task_id": "load"},
        "taskInstance": {"try_number": 2, "map_index": 0},
    }
    job = {"namespace": "n", "name": "etl.load", "facets": {"jobType": {"integration": "AIRFLOW", "jobType": job_type}}}
    return {"eventType": kind, "eventTime": "now", "run": {"runId": "1", "facets": {"airflow": airflow}}, "job": job}


def test_a_note_finds_the_try_and_holds_nothing_of_its_conf(tmp_path):
    run_notes.note(str(tmp_path), event(), ["https://down/"])
    text = (tmp_path / "notes").read_text()
    wanted = {"dag_id": "etl", "run_id": "manual_1", "task_id": "load", "map_index": 0, "try_number": 2}
    assert json.loads(text).items() >= (wanted | {"missed": ["https://down/"]}).items()
    assert "north" not in text
    assert (tmp_path / "notes").stat().st_mode & 0o777 == 0o660


@pytest.mark.parametrize("other", [event("RUNNING"), event(job_type="QUERY"), {}])
def test_only_the_starts_and_ends_of_tries_and_dag_runs_are_noted(other):
    assert run_notes.note_of(other) is None


def test_a_masked_name_is_not_looked_up():
    assert "run_id" not in run_notes.note_of(event(run_id="for_***"))


def test_a_full_file_and_a_missing_folder_fail_no_task(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(run_notes, "MAX_BYTES", 10)
    for folder in (tmp_path, tmp_path, tmp_path / "missing"):
        run_notes.note(str(folder), event())
    assert len((tmp_path / "notes").read_text().splitlines()) == 1
    assert ["it is full" in record.message for record in caplog.records] == [True, False]
