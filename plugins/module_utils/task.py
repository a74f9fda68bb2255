"""What all modules share: errors, commands and the way a result is returned."""

from __future__ import annotations

import fcntl
import os
import re
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ansible.module_utils.basic import AnsibleModule

    Result = dict[str, Any]

STATE = Path("/var/lib/lineage-stack")
SYSTEM_TRUST = "/etc/ssl/certs/ca-certificates.crt"
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class TaskError(Exception):
    """A failure whose message names the cause."""


def execute(module: AnsibleModule, work: Callable[..., Result]) -> None:
    """Calls ``work`` with the module's options and ``check_mode``, and ends the module.

    Ansible masks every value inside a no_log option wherever it appears, which would turn a path or "1" in a result
    into stars. These options are hidden whole instead, and results are built to hold no secret.
    """
    options = dict(module.params)
    for name, spec in module.argument_spec.items():
        if spec.get("no_log"):
            module.params[name] = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
    module.no_log_values.clear()
    os.umask(0o022)
    try:
        result = work(**options, check_mode=module.check_mode)
    except (TaskError, OSError) as error:
        module.fail_json(msg=without_logins(str(error)))
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    module.exit_json(**result)


def without_logins(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "***@", text)


def run(
    command: Sequence[str | Path],
    failure: str | None = None,
    *,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    **more: Any,
) -> subprocess.CompletedProcess[str]:
    """Runs a command. With ``failure``, a non-zero exit raises that message and the end of the output."""
    environment = {**os.environ, "PATH": _PATH, "LC_ALL": "C.UTF-8", **(env or {})}
    arguments = [str(part) for part in command]
    try:
        done = subprocess.run(
            arguments, input=stdin, env=environment, capture_output=True, encoding="utf-8", errors="replace", **more
        )
    except FileNotFoundError:
        done = subprocess.CompletedProcess(arguments, 127, "", f"{arguments[0]} is not installed")
    if failure and done.returncode:
        raise TaskError(f"{failure}\n{tail(done.stderr or done.stdout)}")
    return done


def tail(text: str, lines: int = 25) -> str:
    return "\n".join(text.strip().splitlines()[-lines:])


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Waits for other plays, and for what a killed play left running."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
