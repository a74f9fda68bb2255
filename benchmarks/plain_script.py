"""What a cold site.yml is measured against: the same installs, migrations and starts, as plain commands in a row.

It checks nothing, hardens nothing and runs no DAG.
"""

import io
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from benchmarks.timing import Timing
from sandbox import hosts
from sandbox.common import ROOT

_ENVIRONMENT = """
export DEBIAN_FRONTEND=noninteractive PIP_CERT=/etc/ssl/certs/ca-certificates.crt
export SSL_CERT_FILE=$PIP_CERT UV_HTTP_TIMEOUT=120 PATH=/opt/airflow/bin:/opt/uv/bin:$PATH
export AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=postgresql+psycopg2://airflow:bench@127.0.0.1/airflow
export AIRFLOW__CORE__AUTH_MANAGER=airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager
export AIRFLOW__CORE__LOAD_EXAMPLES=false AIRFLOW__CORE__PARALLELISM=8 AIRFLOW__SCHEDULER__ENABLE_HEALTH_CHECK=true
export AIRFLOW__OPENLINEAGE__TRANSPORT='{"type": "http", "url": "http://127.0.0.1:5000"}'
answers() {
  timeout 300 sh -c "until python3 -c 'import urllib.request as u; u.urlopen(\\"$1\\")'; do sleep .5; done" 2>/dev/null
}
"""


def _steps(variables: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    container = "docker run --detach --network marquez"
    yield "trust", "update-ca-certificates" if "stack_ca_cert" in variables else "true"
    yield "apt", "apt-get update && apt-get install -y --no-install-recommends python3-venv docker.io postgresql"
    if "marquez_image_archive" in variables:
        yield "images", "docker load --input /srv/images.tar"
    yield (
        "Marquez starts",
        f"""docker network create marquez
        {container} --name postgres -e POSTGRES_USER=marquez -e POSTGRES_PASSWORD=marquez \
            {variables["marquez_db_image"]}
        until docker exec postgres pg_isready --host=127.0.0.1; do sleep .5; done
        {container} -p 127.0.0.1:5000-5001:5000-5001 -v /srv/marquez.yml:/marquez.yml -e MARQUEZ_CONFIG=/marquez.yml \
            {variables["marquez_image"]}
        answers http://127.0.0.1:5001/healthcheck""",
    )
    if web := variables.get("marquez_web_image"):
        settings = "-e MARQUEZ_HOST=127.0.0.1 -e MARQUEZ_PORT=5000 -e WEB_PORT=3000"
        yield (
            "Marquez's UI",
            f"docker run -d --network host {settings} {web}; answers http://127.0.0.1:3000/healthcheck",
        )
    yield "uv", "python3 -m venv /opt/uv && pip install uv"
    for name in ("agent", "airflow"):
        yield (
            f"{name} is installed",
            f"uv venv /opt/{name} && uv pip sync -p /opt/{name} --compile-bytecode /srv/{name}.txt",
        )
    yield (
        "Airflow's database",
        "runuser -u postgres -- psql -c \"CREATE USER airflow PASSWORD 'bench'\" "
        "-c \"CREATE DATABASE airflow OWNER airflow TEMPLATE template0 ENCODING 'UTF8'\" && airflow db migrate",
    )
    yield "Airflow's admin", "airflow users create -u admin -p bench -r Admin -e admin@example.com -f admin -l admin"
    yield (
        "Airflow starts",
        """for part in api-server scheduler dag-processor triggerer; do setsid airflow $part >/dev/null 2>&1 & done
        answers http://127.0.0.1:8080/api/v2/monitor/health && answers http://127.0.0.1:8974/health""",
    )


def run(host: hosts.Host, variables: Mapping[str, Any]) -> Timing:
    """``variables`` are those that the sandbox gives the plays: its images, and its way to the packages."""
    timing = Timing()
    files = {
        "srv/agent.txt": ROOT / "agent/requirements.txt",
        "srv/airflow.txt": ROOT / "roles/airflow/files/locks/airflow-3.3.2.txt",
        "srv/marquez.yml": Path(__file__).with_name("marquez.yml"),
        "srv/images.tar": variables.get("marquez_image_archive"),
        "usr/local/share/ca-certificates/bench.crt": variables.get("stack_ca_cert"),
    }
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
        for name, source in files.items():
            if source:
                tar.add(source, name)
    host.container.put_archive("/", archive.getvalue())
    timing.lap("files are copied")
    proxy = [f"{scheme}_proxy={variables['stack_proxy']}" for scheme in ("http", "https") if "stack_proxy" in variables]
    for step, script in _steps(variables):
        host.run(["env", *proxy, "no_proxy=127.0.0.1,localhost", "sh", "-ec", f"cd /{_ENVIRONMENT}{script}"])
        timing.lap(step)
    return timing
