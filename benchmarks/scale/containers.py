"""Starts a real Marquez and its PostgreSQL with Docker, or starts again those that an earlier run kept."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import psycopg
import requests
from docker.errors import NotFound
from docker.models.containers import Container
from docker.types import Mount

from benchmarks.scale.marquez import Marquez
from sandbox import engine, images, registry
from sandbox.common import CHECKOUT, ROOT, SandboxError

_CONFIG = ROOT / "benchmarks/marquez.yml"
_START_SECONDS = 300


@contextmanager
def started(role: str, keep: bool) -> Iterator[Marquez]:
    if not (os.environ.get("SANDBOX_MARQUEZ_IMAGE") or registry.in_use()):
        raise SandboxError(
            "The stand-in says nothing about Marquez's speed. Set SANDBOX_IMAGES=registry, name a real image in "
            f"SANDBOX_MARQUEZ_IMAGE, or give a running Marquez with --{role}."
        )
    chosen = images.marquez_images()
    client, name = engine.client(), f"lineage-scale-{CHECKOUT}-{role}"
    with ExitStack() as cleanup:
        network = (client.networks.list(names=[name]) or [client.networks.create(name, labels=engine.LABELS)])[0]
        if not keep:
            cleanup.callback(network.remove)

        def start(part: str, image: str, port: int, **options: Any) -> tuple[Container, str]:
            try:
                container = client.containers.get(f"{name}-{part}")
            except NotFound:
                ports: dict[str, Any] = {f"{port}/tcp": ("127.0.0.1", None)}
                container = client.containers.create(
                    image,
                    name=f"{name}-{part}",
                    hostname=part,
                    network=name,
                    ports=ports,
                    labels=engine.LABELS,
                    **options,
                )
            cleanup.callback(container.stop if keep else lambda: container.remove(force=True, v=True))
            container.start()
            container.reload()
            published = container.attrs["NetworkSettings"]["Ports"][f"{port}/tcp"]
            return container, f"127.0.0.1:{published[0]['HostPort']}"

        postgres, address = start(
            "postgres",
            chosen.postgres,
            5432,
            command=["postgres", "-c", "shared_buffers=1GB", "-c", "max_wal_size=4GB"],
            environment={"POSTGRES_USER": "marquez", "POSTGRES_PASSWORD": "marquez"},
            shm_size="1g",
        )
        database = f"postgresql://marquez:marquez@{address}/marquez"
        _wait(postgres, lambda: psycopg.connect(database).close())
        container, address = start(
            "marquez",
            chosen.marquez,
            5000,
            environment={"MARQUEZ_CONFIG": "/etc/marquez.yml", "JAVA_OPTS": "-Xmx1g"},
            mounts=[Mount("/etc/marquez.yml", str(_CONFIG), type="bind", read_only=True)],
        )
        marquez = Marquez(f"http://{address}", database)
        _wait(container, lambda: marquez.get("/namespaces?limit=1"))
        yield marquez


def _wait(container: Container, ask: Callable[[], object]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while container.status == "running" and time.monotonic() < deadline:
        with suppress(requests.RequestException, psycopg.OperationalError):
            ask()
            return
        time.sleep(0.5)
        container.reload()
    raise SandboxError(f"{container.name} does not answer. Its last lines:\n{container.logs(tail=20).decode()}")
