import pytest

from stack import Stack


@pytest.fixture(scope="session", autouse=True)
def shop_has_begun():
    """Its killed task takes minutes to end, so it runs beside the first tests."""
    settings = "AIRFLOW_HOME=/srv/airflow/home AIRFLOW__CORE__DAGS_FOLDER=/srv/airflow/pipelines"
    command = f"cd / && runuser -u flow -- env {settings} /srv/airflow/venv/bin/airflow dags trigger shop"
    Stack("engines").run("legacy", command)
