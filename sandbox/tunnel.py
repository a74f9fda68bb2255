"""A background SSH tunnel from this machine's loopback to a host's."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

from sandbox import machine, ssh
from sandbox.common import STATE, SandboxError, tail

WAIT_SECONDS = 30


def _pid_file(stack: str) -> Path:
    return STATE / stack / "tunnel.pid"


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start(login: ssh.Login, ports: Iterable[int]) -> dict[int, int]:
    """Replace the stack's tunnel, and return the local port for each of the host's ports."""
    close(login.stack)
    local = {port: machine.free_port(port) for port in ports}
    forwards = [f"-L127.0.0.1:{here}:127.0.0.1:{there}" for there, here in local.items()]
    log = STATE / login.stack / "tunnel.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            login.command("-N", "-o", "ExitOnForwardFailure=yes", *forwards),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    _pid_file(login.stack).write_text(f"{process.pid}\n")
    deadline = time.monotonic() + WAIT_SECONDS
    while not all(map(_listens, local.values())):
        if process.poll() is not None or time.monotonic() > deadline:
            close(login.stack)
            raise SandboxError(f"The SSH tunnel to {login.address} did not open. Run again.\n{tail(log.read_text())}")
        time.sleep(0.1)
    return local


def _is_tunnel(pid: int, stack: str) -> bool:
    """After a reboot, the recorded pid may belong to something else."""
    try:
        words = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
    except OSError:
        return False
    key = bytes(ssh.key_file(stack)).replace(b"%", b"%%")
    return b"-N" in words and any(key in word for word in words)


def close(stack: str) -> None:
    with contextlib.suppress(FileNotFoundError, ValueError, ProcessLookupError):
        pid = int(_pid_file(stack).read_text())
        if _is_tunnel(pid, stack):
            os.kill(pid, signal.SIGTERM)
            deadline = time.monotonic() + WAIT_SECONDS
            while _is_tunnel(pid, stack) and time.monotonic() < deadline:
                time.sleep(0.05)
    _pid_file(stack).unlink(missing_ok=True)
