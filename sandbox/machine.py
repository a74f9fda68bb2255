"""The outer machine: its packages, its network and whom it trusts."""

import os
import shutil
import socket
import ssl
import subprocess
import sys
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path

from sandbox.common import SandboxError, say, tail

SYSTEM_PATH = "/usr/local/sbin:/usr/sbin:/sbin"
ROUTES = Path("/proc/net/route")
INTERFACES = Path("/sys/class/net")
CA_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")


def search_path() -> str:
    return f"{os.environ.get('PATH', os.defpath)}:{SYSTEM_PATH}"


def which(program: str) -> str | None:
    return shutil.which(program, path=search_path())


def can_install() -> bool:
    return os.geteuid() == 0 and Path("/etc/debian_version").exists()


def require(program: str, package: str, otherwise: str = "") -> str:
    """Return a program's path, after installing its Debian package if that is needed and allowed."""
    if path := which(program):
        return path
    if not can_install():
        raise SandboxError(f"{program} is not installed. Install it (on Debian: apt install {package}){otherwise}.")
    install(package, *_companions(package))
    if not (path := which(program)):
        raise SandboxError(f"The package {package} is installed, but {program} is not on the PATH.")
    return path


def install(*packages: str) -> None:
    say(f"installing {' '.join(packages)}")
    # One broken third-party source fails the update while Debian's lists arrive, so the install decides.
    update = _apt("update")
    done = _apt("install", "--yes", "--no-install-recommends", *packages)
    if done.returncode:
        output = tail((update.stdout if update.returncode else "") + done.stdout)
        raise SandboxError(f"apt-get could not install {' '.join(packages)}. Fix this and retry:\n{output}")


def _companions(package: str) -> list[str]:
    # Where the kernel enforces AppArmor, the engine starts no container without its parser.
    enabled = Path("/sys/module/apparmor/parameters/enabled")
    return ["apparmor"] if package == "docker.io" and enabled.exists() and enabled.read_text().startswith("Y") else []


def _apt(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["apt-get", "-o", "DPkg::Lock::Timeout=300", *arguments],
        env={**os.environ, "DEBIAN_FRONTEND": "noninteractive", "PATH": search_path()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )


def _routes() -> list[tuple[str, IPv4Network]]:
    def address(field: str) -> IPv4Address:
        return IPv4Address(int(field, 16).to_bytes(4, sys.byteorder))

    rows = [line.split() for line in ROUTES.read_text().splitlines()[1:]] if ROUTES.exists() else []
    return [(row[0], IPv4Network(f"{address(row[1])}/{address(row[7])}", strict=False)) for row in rows]


def routed_networks() -> list[IPv4Network]:
    """Networks that a new subnet would hide. A VPN's two halves of the default route do not count."""
    return [network for _, network in _routes() if network.prefixlen > 1]


def uplink_mtu() -> int:
    """Docker assumes 1500, and downloads stall in containers when the way out is narrower."""
    files = [INTERFACES / name / "mtu" for name, network in _routes() if network.prefixlen <= 1]
    return min([1500, *(int(file.read_text()) for file in files if file.exists())])


def ca_bundle() -> Path | None:
    if named := os.environ.get("SSL_CERT_FILE"):
        if not Path(named).is_file():
            raise SandboxError(f"SSL_CERT_FILE names {named}, which is not a file. Correct it or unset it.")
        return Path(named).absolute()
    candidates = (*CA_BUNDLES, ssl.get_default_verify_paths().cafile)
    return next((Path(name) for name in candidates if name and Path(name).is_file()), None)


def proxy(name: str = "https_proxy") -> str | None:
    return os.environ.get(name) or os.environ.get(name.upper()) or None


def free_port(preferred: int) -> int:
    """The preferred loopback port, or any free one if that is taken."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
