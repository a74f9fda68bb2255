"""The supported systems, and what the rest of the collection has to know of them."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import NamedTuple


class Platform(NamedTuple):
    title: str
    python: str
    postgresql: str
    docker_packages: tuple[str, ...]
    glibc: tuple[int, int]


SYSTEMS = {
    "debian-12": Platform("Debian 12", "3.11", "15", ("docker.io",), (2, 36)),
    "debian-13": Platform("Debian 13", "3.13", "17", ("docker.io", "docker-cli"), (2, 41)),
    "ubuntu-24.04": Platform("Ubuntu 24.04", "3.12", "16", ("docker.io",), (2, 39)),
}
# One bundle serves all of its systems, so its wheels must fit the oldest.
WHEEL_TAG = "manylinux_{}_{}".format(*min(system.glibc for system in SYSTEMS.values()))
DOCKER_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}

PYTHON = "/usr/bin/python3"
TRUST_STORE = "/etc/ssl/certs/ca-certificates.crt"
OUR_CAS = "/usr/local/share/ca-certificates/lineage-stack.crt"
PACKAGED_UNITS = "/usr/lib/systemd/system"
POSTGRESQL_CLUSTERS = "/etc/postgresql/*/main"
POSTGRESQL_SETTINGS = f"{POSTGRESQL_CLUSTERS}/conf.d/lineage-stack.conf"
POSTGRESQL_UNITS = "postgresql@*"


def system() -> str:
    """This host's key in SYSTEMS, if it is supported."""
    lines = (line.partition("=") for line in shlex.split(Path("/etc/os-release").read_text(), comments=True))
    release = {key: value for key, _, value in lines}
    return f"{release.get('ID')}-{release.get('VERSION_ID')}"


def postgresql_cluster() -> str | None:
    """The major version of the newest cluster on this host."""
    return max((path.parent.name for path in Path("/").glob(POSTGRESQL_CLUSTERS[1:])), default=None)
