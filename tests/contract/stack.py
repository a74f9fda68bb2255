"""A Marquez and its PostgreSQL in containers, and a client for them."""

import time
from pathlib import Path
from urllib.parse import quote

import psycopg
import requests
from docker.types import Mount

from sandbox import engine

CONFIG = Path(__file__).with_name("marquez.yml")
VARIABLES = {"API_PORT": "5000", "X": "x", "NESTED": "<${X}>", "ESCAPED": "<$${X}>"}
PASSWORD = "x ${X} ${X} ${UNSET} <x> <${X}> $$X"


def wait_for(condition, container):
    deadline = time.monotonic() + 180
    while True:
        try:
            if condition():
                return
        except (requests.RequestException, psycopg.OperationalError):
            pass
        container.reload()
        if container.status == "exited" or time.monotonic() > deadline:
            raise AssertionError(
                f"{container.name} is {container.status}, not ready:\n{container.logs(tail=30).decode()}"
            )
        time.sleep(0.2)


def path(*segments):
    return "".join("/" + quote(segment, safe="") for segment in segments)


class Stack:
    def __init__(self, images, superuser=True):
        self.images = images
        self.superuser = superuser
        self.containers = []
        self.http = requests.Session()
        self.http.trust_env = False

    def _create(self, image, **options):
        container = engine.client().containers.create(image, labels=engine.LABELS, **options)
        self.containers.append(container)
        return container

    def start(self):
        # An idle container owns the network, so that addresses and ports outlive a restart of the others.
        holder = self._create(
            self.images.postgres,
            entrypoint=["sleep", "3600"],
            ports={f"{port}/tcp": ("127.0.0.1", None) for port in (5000, 5001, 5432)},
        )
        holder.start()
        holder.reload()
        self.network = f"container:{holder.id}"
        # Not loopback, from where the PostgreSQL image asks for no password.
        self.address = holder.attrs["NetworkSettings"]["Networks"]["bridge"]["IPAddress"]
        api, admin, self.db_port = (holder.ports[f"{port}/tcp"][0]["HostPort"] for port in (5000, 5001, 5432))
        self.api, self.admin = f"http://127.0.0.1:{api}/api/v1", f"http://127.0.0.1:{admin}"

        first = "marquez" if self.superuser else "postgres"
        self.postgres = self._create(
            self.images.postgres,
            network_mode=self.network,
            environment={"POSTGRES_USER": first, "POSTGRES_DB": "marquez", "POSTGRES_PASSWORD": PASSWORD},
        )
        if not self.superuser:
            self.postgres.start()
            owner = f"CREATE ROLE marquez LOGIN PASSWORD '{PASSWORD}'; ALTER DATABASE marquez OWNER TO marquez"
            wait_for(lambda: self.postgres.exec_run("pg_isready -h 127.0.0.1").exit_code == 0, self.postgres)
            assert self.postgres.exec_run(["psql", "--username=postgres", "--command", owner]).exit_code == 0
        self.start_database()
        self.marquez = self.launch()
        wait_for(lambda: self.health().ok, self.marquez)

    def start_database(self):
        self.postgres.start()
        wait_for(lambda: self.sql("SELECT 1"), self.postgres)

    def launch(self, **variables):
        container = self._create(
            self.images.marquez,
            network_mode=self.network,
            environment={
                "MARQUEZ_CONFIG": "/etc/marquez.yml",
                "JAVA_OPTS": "-XX:TieredStopAtLevel=1",
                "DB_HOST": self.address,
                **VARIABLES,
                **variables,
            },
            mounts=[Mount("/etc/marquez.yml", str(CONFIG), type="bind", read_only=True)],
            user="54321:54321",
            read_only=True,
            tmpfs={"/tmp": ""},
            cap_drop=["ALL"],
        )
        container.start()
        return container

    def remove(self):
        for container in reversed(self.containers):
            container.remove(force=True, v=True)

    def sql(self, query, *values):
        with psycopg.connect(
            host="127.0.0.1", port=self.db_port, user="marquez", password=PASSWORD, options="-c timezone=UTC"
        ) as db:
            cursor = db.execute(query, values)
            return cursor.fetchall() if cursor.description else None

    @property
    def psql(self):
        return ["docker", "exec", "--interactive", self.postgres.id, "psql", "--username=marquez"]

    @property
    def is_fork(self):
        return self.get("/search/simple", q="x").ok

    def health(self):
        return self.http.get(f"{self.admin}/healthcheck", timeout=60)

    def get(self, route, **query):
        return self.http.get(self.api + route, params=query, timeout=60)

    def read(self, route, **query):
        answer = self.get(route, **query)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def put_namespace(self, name, **body):
        return self.http.put(self.api + path("namespaces", name), json=body, timeout=60)

    def post(self, event, **headers):
        """Post a mapping as JSON, and anything else as it is."""
        body = {"json" if isinstance(event, dict) else "data": event}
        headers = {"Content-Type": "application/json", **headers}
        return self.http.post(f"{self.api}/lineage", headers=headers, timeout=60, **body)

    def store(self, *events):
        for event in events:
            answer = self.post(event)
            assert answer.status_code == 201, answer.text

    def run(self, event):
        return self.read(path("jobs", "runs", event["run"]["runId"]))
