import pytest

from stack import Stack


@pytest.fixture(scope="module")
def gateway_connection(stack, tmp_path_factory):
    """Marquez's gateway, as an inventory that knows nothing else of that host would name it."""
    ca_cert = tmp_path_factory.mktemp("gateway") / "ca.pem"
    ca_cert.write_text(stack.run("solo", "cat /etc/lineage-stack/tls/ca.pem"))
    return {
        "url": f"https://{stack.address('solo')}:5443",
        "type": "marquez",
        "ca_cert": str(ca_cert),
        "token": stack.secret("solo", "gateway_token_1"),
        "reader": {"username": "admin", "password": stack.secret("solo", "gateway_admin_password")},
    }


@pytest.fixture(scope="session", autouse=True)
def shop_has_begun():
    """Its killed task takes minutes to end, so it runs beside the first tests."""
    settings = "AIRFLOW_HOME=/srv/airflow/home AIRFLOW__CORE__DAGS_FOLDER=/srv/airflow/pipelines"
    command = f"cd / && runuser -u flow -- env {settings} /srv/airflow/venv/bin/airflow dags trigger shop"
    Stack("engines").run("legacy", command)
