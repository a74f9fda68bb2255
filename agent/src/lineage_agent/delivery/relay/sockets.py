"""The listening sockets of the relay and the intake.

systemd keeps a copy of each, so what connects during a restart waits for the next process.
"""

import argparse
import errno
import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress

from lineage_agent.errors import AgentError

Address = tuple[str, int]

_FIRST_PASSED_FD = 3
_HANDOVER_SECONDS = 15


def address(value: str) -> Address:
    host, _, port = value.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise argparse.ArgumentTypeError(f"{value!r} is no address; write it like 127.0.0.1:5050 or [::1]:5050")
    return host.strip("[]"), int(port)


def listen(addresses: Sequence[Address]) -> tuple[list[socket.socket], list[socket.socket]]:
    """The listeners, and the connections that were waiting at addresses which are given up."""
    found, accepted = dict(passed()), []
    # Before any wait for a port, so that two relays can swap theirs.
    for name in found.keys() - set(map(_name, addresses)):
        _notify(f"FDSTOREREMOVE=1\nFDNAME={name}")
        accepted += _give_up(found.pop(name))
    return [found.pop(_name(wanted)) if _name(wanted) in found else _bind(*wanted) for wanted in addresses], accepted


def given_or_passed(address: Address | None) -> list[socket.socket]:
    if not (found := listen([address])[0] if address else [one for _, one in passed()]):
        raise AgentError("systemd passed no socket. Start the unit's .socket, or give --listen.")
    return found


def _give_up(listener: socket.socket) -> list[socket.socket]:
    accepted = []
    with listener:
        listener.setblocking(False)
        with suppress(OSError):
            while True:
                accepted.append(listener.accept()[0])
        # This frees the port at once, while systemd may close its copy later.
        with suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)
    return accepted


def announce(addresses: Sequence[Address], listeners: Sequence[socket.socket]) -> None:
    """Tell systemd that the process is ready, and give it the sockets. It ignores one that it has."""
    _notify("READY=1")
    with suppress(OSError):
        for address, listener in zip(addresses, listeners, strict=True):
            _notify(f"FDSTORE=1\nFDNAME={_name(address)}", listener)


def _notify(message: str, listener: socket.socket | None = None) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.connect("\0" + address[1:] if address.startswith("@") else address)
            if listener:
                socket.send_fds(systemd, [message.encode()], [listener.fileno()])
            else:
                systemd.send(message.encode())


def _name(address: Address) -> str:
    # systemd joins the names with colons.
    return f"{address[0].replace(':', '_')}-{address[1]}"


def passed() -> list[tuple[str, socket.socket]]:
    """By systemd, each with its name."""
    if os.environ.get("LISTEN_PID") != str(os.getpid()):
        return []
    names = filter(None, os.environ.get("LISTEN_FDNAMES", "").split(":"))
    return [(name, socket.socket(fileno=fd)) for fd, name in enumerate(names, _FIRST_PASSED_FD)]


def _bind(host: str, port: int) -> socket.socket:
    # systemd restarts the relays together, so the port's last owner may not have let go yet.
    deadline = time.monotonic() + (_HANDOVER_SECONDS if "NOTIFY_SOCKET" in os.environ else 0)
    while True:
        try:
            return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() >= deadline:
                message = f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --listen."
                raise AgentError(message) from None
        time.sleep(0.1)
