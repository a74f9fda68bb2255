"""Fixtures that the agent's tests and the collection's share."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def postgresql_programs() -> Path:
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL's server is not installed")
    return initdb.parent


@pytest.fixture(scope="module")
def postgresql_socket(postgresql_programs: Path) -> Iterator[str]:
    """The socket folder of a private server. It refuses to run as root, and a socket's path must be short."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:

        def run(program: str, *arguments: str) -> None:
            command = [postgresql_programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--no-sync", "--username=postgres", "--encoding=UTF8", "--no-locale")
        Path(folder, "data/pg_hba.conf").write_text("local all postgres trust\nlocal all all scram-sha-256\n")
        # A distant zone shows up code that depends on the server's.
        options = f"-F -k {folder} -c listen_addresses= -p 5432 -c timezone=Pacific/Auckland"
        run("pg_ctl", "start", "--log=log", "-o", options)
        try:
            yield folder
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
