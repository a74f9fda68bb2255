"""Installs uv by unpacking its wheel, which takes neither pip nor an environment."""

from __future__ import annotations

import io
import os
import platform
import zipfile
from collections.abc import Mapping
from pathlib import Path

from ..host import files
from ..host.platform import TRUST_STORE
from ..host.task import TaskError, locked
from . import url_logins
from .package_index import Index

VERSION = "0.13.15"
# The tag and SHA-256 of each wheel. A Mac can make a bundle.
_WHEELS = {
    ("Linux", "x86_64"): (
        "manylinux2014_x86_64.manylinux_2_17_x86_64",
        "58264a947daa2a6da71cd7d63542c0cb3369e70aec905fa13d936d7c67c93b28",
    ),
    ("Linux", "aarch64"): (
        "manylinux_2_28_aarch64",
        "7f8d136d62775710dbcf4b00b784ffbee59151d6f6a68e5dc832505290fb4086",
    ),
    ("Darwin", "x86_64"): ("macosx_10_12_x86_64", "c3ca48aa0e7c8a9af3af6317f4e9c7be139df337a0bb3c6259512cc650f18680"),
    ("Darwin", "arm64"): ("macosx_11_0_arm64", "ad07db18d9b73584fdd080232756121175c8444f09a1c2198c5652f5ff28a796"),
}


def wheel(system: str, machine: str) -> tuple[str, str]:
    """The name and checksum of uv's wheel."""
    if (system, machine) not in _WHEELS:
        raise TaskError(f"This is {system} on {machine}. Environments are built on x86_64 and on 64-bit ARM.")
    tag, sha256 = _WHEELS[system, machine]
    return f"uv-{VERSION}-py3-none-{tag}.whl", sha256


def environment(network: Mapping[str, str], cache: Path) -> dict[str, str]:
    trust = {"SSL_CERT_FILE": TRUST_STORE} if Path(TRUST_STORE).exists() else {}
    own = {"UV_CACHE_DIR": str(cache), "UV_HTTP_TIMEOUT": "120", "UV_NO_CONFIG": "1", "UV_PYTHON_DOWNLOADS": "never"}
    return {**network, **trust, **own}


def access(options: list[str], logins: list[str]) -> dict[str, str]:
    """The environment for what uv does not take from a requirements file."""
    trusted = [line.split()[1] for line in options if line.startswith("--trusted-host ")]
    return url_logins.for_git(logins) | ({"UV_INSECURE_HOST": " ".join(trusted)} if trusted else {})


def install(parent: Path, network: Mapping[str, str]) -> Path:
    """The program, from the folder of wheels that ``network`` names, or else from the index."""
    program = parent / f"uv-{VERSION}" / "bin" / "uv"
    complete = program.parents[1] / ".complete"
    program.parent.mkdir(parents=True, exist_ok=True)
    with locked(program.parent):
        if not complete.exists():
            name, sha256 = wheel(platform.system(), platform.machine())
            index, folder = Index({**os.environ, **network}), network.get("UV_FIND_LINKS")
            if folder and not Path(folder, name).exists():
                raise TaskError(
                    f"stack_bundle has nothing for {platform.machine()}. "
                    "Set bundle_architecture to that, and run bundle.yml again."
                )
            url = Path(folder, name).as_uri() if folder else index.find("uv", name)
            with zipfile.ZipFile(io.BytesIO(index.download(url, sha256))) as archive:
                files.write(program, archive.read(f"uv-{VERSION}.data/scripts/uv"), 0o755)
            complete.touch()
    return program
