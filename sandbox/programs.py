"""The real programs that the tests without a host use. Most tests skip where theirs is missing."""

from pathlib import Path

from sandbox import machine
from sandbox.common import say

# What shows that each of Debian 12's packages, or something as good, is there.
SIGNS = {
    "age": "age",
    "chromium": "chromium",
    "default-jdk-headless": "javac",
    "libjs-chart.js": "/usr/share/javascript/chart.js",
    "nginx": "nginx",
    "openssl": "openssl",
    "postgresql": "/usr/lib/postgresql/*/bin/initdb",
    "prometheus": "promtool",
    "python3-xstatic-dagre": "/usr/lib/python3/dist-packages/xstatic/pkg/dagre",
    "redis-server": "redis-server",
    "rsync": "rsync",
    "systemd": "systemd-analyze",
}


def _present(sign: str) -> bool:
    return any(Path("/").glob(sign[1:])) if sign.startswith("/") else bool(machine.which(sign))


def provide() -> None:
    missing = [package for package, sign in SIGNS.items() if not _present(sign)]
    if missing and machine.can_install():
        machine.install(*missing)
    elif missing:
        say(f"some tests will skip or fail without these packages: {' '.join(missing)}")
