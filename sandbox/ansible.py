"""Runs ansible-playbook from the checkout, with its ansible.cfg."""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO

from sandbox.common import ROOT


def environment() -> dict[str, str]:
    """Without the Ansible settings of the caller, which may be molecule. Ansible refuses any locale but UTF-8."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
    path = f"{Path(sys.executable).parent}:{os.environ.get('PATH', os.defpath)}"
    return kept | {"PATH": path, "LC_ALL": "C.UTF-8", "PYTHONUNBUFFERED": "1"}


def play(*arguments: str | Path, output: IO[str] | None = None) -> bool:
    # Ansible refuses non-blocking streams.
    for stream in (1, 2):
        os.set_blocking(stream, True)
    command = ["ansible-playbook", *arguments]
    done = subprocess.run(command, cwd=ROOT, env=environment(), stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    return not done.returncode
