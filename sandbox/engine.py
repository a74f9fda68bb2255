"""Find the Docker engine, or start one."""

import fcntl
import os
import subprocess
import time
from functools import cache
from pathlib import Path

import docker
from docker.errors import DockerException
from requests import RequestException

from sandbox import machine
from sandbox.common import CHECKOUT, SandboxError, say, tail

LABELS = {"lineage-sandbox.checkout": CHECKOUT}
# Containers inherit an image's labels. With one key for both, another checkout's containers would look like ours.
IMAGE_LABELS = {"lineage-sandbox.built-by": CHECKOUT}

SOCKET = Path("/var/run/docker.sock")
PID_FILES = {
    Path("/var/run/docker.pid"): "dockerd",
    Path("/var/run/docker/containerd/containerd.pid"): "containerd",
}
LOG = Path("/var/log/lineage-sandbox-dockerd.log")
START_SECONDS = 90


def selectors(labels: dict[str, str]) -> list[str]:
    return [f"{key}={value}" for key, value in labels.items()]


def running() -> docker.DockerClient | None:
    """The engine if it answers. A "docker" program proves nothing: it is only the client."""
    try:
        engine = docker.from_env(timeout=600)
        engine.ping()
    except (DockerException, RequestException):
        return None
    return engine


@cache
def client() -> docker.DockerClient:
    """Connect to the engine. As root on Debian, install and start one if none answers."""
    if engine := running():
        return engine
    if address := os.environ.get("DOCKER_HOST"):
        raise SandboxError(f"No Docker engine answers at DOCKER_HOST={address}. Start it, or unset DOCKER_HOST.")
    if SOCKET.exists() and not os.access(SOCKET, os.W_OK):
        raise SandboxError(f"You may not use {SOCKET}. Join the group docker and log in again, or run this as root.")
    if not machine.can_install():
        raise SandboxError(
            "No Docker engine answers. Install Docker Engine (on Debian: apt install docker.io mmdebstrap) "
            "and start it. As root on Debian, this command does both by itself."
        )
    # The engine belongs to the machine, so this lock is shared with other checkouts.
    with Path("/run/lineage-sandbox-engine.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return running() or _start()


def _start() -> docker.DockerClient:
    dockerd = machine.require("dockerd", "docker.io")
    say("starting the Docker engine")
    daemon = None
    if Path("/run/systemd/system").is_dir():
        if subprocess.run(["systemctl", "start", "docker"], stdin=subprocess.DEVNULL).returncode:
            raise SandboxError("systemd could not start the Docker engine. See: journalctl -u docker")
    elif "dockerd" not in drop_stale_pid_files():
        with LOG.open("w") as log:
            daemon = subprocess.Popen(
                [dockerd, *_mtu_option()],
                env={**os.environ, "PATH": machine.search_path()},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        if engine := running():
            return engine
        if daemon and daemon.poll() is not None:
            raise SandboxError(f"dockerd stopped as it started. The end of {LOG}:\n{tail(LOG.read_text(), 8)}")
        time.sleep(0.3)
    raise SandboxError(f"dockerd runs but did not answer in {START_SECONDS} s. See {LOG} or: journalctl -u docker")


def _mtu_option() -> list[str]:
    # dockerd refuses an option that its configuration file sets too.
    config = Path("/etc/docker/daemon.json")
    return [] if config.exists() and '"mtu"' in config.read_text() else [f"--mtu={machine.uplink_mtu()}"]


def drop_stale_pid_files() -> set[str]:
    """Return the daemons that live. A dead one's pid may be reused, and then dockerd will not start."""
    alive = set()
    for file, program in PID_FILES.items():
        try:
            _, name, state, *_ = Path(f"/proc/{int(file.read_text())}/stat").read_text().split()
        except (OSError, ValueError):
            name = state = ""
        if name == f"({program})" and state != "Z":
            alive.add(program)
        else:
            file.unlink(missing_ok=True)
    return alive
