"""The reconciler on the database of each Airflow. The cases are in reconcile_cases.py."""

import re
from pathlib import Path

import event_schemas
import pytest
from test_in_airflow import Airflow

PROGRAM = Path(__file__).with_name("reconcile_cases.py")


@pytest.fixture(scope="module")
def airflow(release, postgresql_socket, tmp_path_factory):
    return Airflow(release, tmp_path_factory.mktemp("home"), postgresql_socket)


@pytest.fixture(scope="module", params=["postgresql", pytest.param("sqlite", marks=pytest.mark.extended)])
def results(request, airflow):
    env = {}
    if request.param == "sqlite":
        env["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"] = f"sqlite:///{airflow.home}/airflow.db"
        env["AIRFLOW__CORE__EXECUTOR"] = "SequentialExecutor" if airflow.is_2 else "LocalExecutor"
        airflow.run("-m", "airflow", "db", "migrate", **env)
    return airflow.ask(PROGRAM, {}, **env)


@pytest.mark.parametrize("case", re.findall(r"(?m)^def (case_\w+)", PROGRAM.read_text()))
def test_the_case_holds(results, case):
    assert results["faults"][case] is None, results["faults"][case]


def test_reconciled_ends_are_valid_events(results):
    assert len(results["events"]) == 2
    for event in results["events"]:
        assert event_schemas.validate(event) >= {"lineageStack_reconciled", "jobType"}
