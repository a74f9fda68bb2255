"""Real servers, each on a Unix socket of its own."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    assert found, f"These tests need {name}. On Debian: apt install {name}"
    return found


def connect(path):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(path))
    return connection


def listens(path):
    """The file appears a moment before its server listens."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


@contextmanager
def server(command_for):
    """Yields the path of its socket, which must be short."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "socket")
        with subprocess.Popen(command_for(path), cwd=folder, stdout=subprocess.DEVNULL) as process:
            try:
                while not listens(path):
                    assert process.poll() is None, "it refused its configuration"
                    time.sleep(0.005)
                yield path
            finally:
                process.terminate()
