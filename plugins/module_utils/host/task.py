"""What all modules share: errors, commands and the way a result is returned."""

from __future__ import annotations

import fcntl
import os
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .masking import mask_text

DOWNLOAD_ADVICE = "Check stack_package_index, stack_proxy and stack_ca_cert."
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Playbooks branch on these, and no server's text reaches them: the password "airflow" must leave "airflow_api" whole.
_NEVER_MASKED = ("hop", "run_id", "connections")


class TaskError(Exception):
    """A failure whose message names the cause."""


def execute(spec: Mapping[str, Any], work: Callable[..., dict[str, Any]], masked: bool = False, **rules: Any) -> None:
    """Is the module: calls ``work`` with the options and ``check_mode``, and ends with its result.

    A result that quotes a server is ``masked``: it loses the passwords and tokens that the module was given.
    """
    from .module import Module, hide, without  # the follower of a branch runs the rest of this file without Ansible

    module = Module(spec, **rules)
    os.umask(0o022)
    try:
        result = work(**module.params, check_mode=module.check_mode)
    except (TaskError, OSError) as error:
        result = {"failed": True, "msg": mask_text(str(error))}
    if masked:
        secrets: list[str] = []
        hide(module.params, spec, secrets)
        result = {key: value if key in _NEVER_MASKED else without(value, secrets) for key, value in result.items()}
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)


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
