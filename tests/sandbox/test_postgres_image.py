"""What the product relies on in the PostgreSQL image. In registry mode, this runs on the official one."""

import pytest

from sandbox import images
from sandbox.engine import LABELS, client

CONFINED = {
    "user": "999:999",
    "read_only": True,
    "cap_drop": ["ALL"],
    "tmpfs": {"/tmp": "", "/var/run/postgresql": "uid=999,gid=999"},
}
PASSWORD = "it's $ecret"


@pytest.fixture
def start():
    started = []

    def run(environment, **options):
        command = ["postgres", "-c", "max_connections=37"]
        image = images.postgres_image()
        started.append(
            client().containers.run(image, command, environment=environment, labels=LABELS, detach=True, **options)
        )
        return started[-1]

    yield run
    for container in reversed(started):
        container.remove(force=True, v=True)


def query(container, sql, password=None):
    # The official image trusts loopback, so a password counts only at the container's own address.
    host = [] if password is None else ["-h", container.attrs["Config"]["Hostname"]]
    command = ["psql", "-At", "-U", "marquez", "-d", "lineage", *host, "-c", sql]
    return container.exec_run(command, environment={"PGPASSWORD": password or ""}).output.decode().strip()


def ready(container):
    return lambda: container.exec_run("pg_isready -h 127.0.0.1").exit_code == 0


@pytest.mark.parametrize("options", [{}, CONFINED], ids=["root", "confined"])
def test_settings_count_on_the_first_start_only(start, eventually, options):
    names = {"POSTGRES_USER": "marquez", "POSTGRES_DB": "lineage"}
    first = start({**names, "POSTGRES_PASSWORD": PASSWORD}, **options)
    eventually(ready(first))
    assert query(first, "show server_encoding") == "UTF8"
    assert query(first, "show max_connections", PASSWORD) == "37"
    assert first.exec_run("sh -c 'stat -c %u /proc/1; pg_dump -V && pg_restore -V'").output.startswith(b"999\npg_dump")
    first.stop(timeout=60)
    assert first.wait()["StatusCode"] == 0
    assert b"fast shutdown" in first.logs(tail=8)

    second = start({**names, "POSTGRES_PASSWORD": "changed"}, volumes_from=[first.id], **options)
    eventually(ready(second))
    assert "password authentication failed" in query(second, "select 1", "changed")
    assert query(second, "select 1", PASSWORD) == "1"


def test_the_password_can_come_from_a_file(start, eventually):
    container = start({"POSTGRES_USER": "marquez", "POSTGRES_DB": "lineage", "POSTGRES_PASSWORD_FILE": "/etc/hostname"})
    eventually(ready(container))
    assert query(container, "select 1", container.attrs["Config"]["Hostname"]) == "1"


def test_an_empty_folder_needs_a_password(start):
    container = start({})
    assert container.wait()["StatusCode"] == 1
    assert b"POSTGRES_PASSWORD" in container.logs()
