"""What all modules share: errors, commands and the way a result is returned."""

from __future__ import annotations

import fcntl
import os
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from ansible.module_utils.basic import AnsibleModule

from .masking import mask_text

HIDDEN = "********"
DOWNLOAD_ADVICE = "Check stack_package_index, stack_proxy and stack_ca_cert."
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Playbooks branch on these, and no server's text reaches them: the password "airflow" must leave "airflow_api" whole.
_NEVER_MASKED = ("hop", "run_id", "connections")


class TaskError(Exception):
    """A failure whose message names the cause."""


class Module(AnsibleModule):
    """A module whose no_log options are left out whole from the system's log and from ``-vvv``.

    Ansible would instead take every value inside such an option for a secret, and mask it wherever it appears: a path,
    a port, "airflow". From 2.22 on it does so for the rest of the play. Results are built to hold no secret.
    """

    def __init__(self, spec: Mapping[str, Any], **rules: Any) -> None:
        self._declared = spec
        super().__init__(_unmarked(spec), supports_check_mode=True, **rules)  # type: ignore[no-untyped-call]

    def log(self, msg: str, log_args: Any = None) -> None:
        """Ansible calls it with all the options as the module starts."""
        text = f"Invoked with {_hide(self.params, self._declared, [])}" if log_args else msg
        super().log(text)  # type: ignore[no-untyped-call]

    def exit_json(self, **result: Any) -> NoReturn:
        super().exit_json(**result, invocation={"module_args": _hide(self.params, self._declared, [])})

    def fail_json(self, msg: str, **result: Any) -> NoReturn:
        super().fail_json(msg, **result, invocation={"module_args": _hide(self.params, self._declared, [])})


def _unmarked(spec: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: option | {"no_log": False} | ({"options": _unmarked(option["options"])} if "options" in option else {})
        for name, option in spec.items()
    }


def _hide(given: Any, spec: Mapping[str, Any], secrets: list[str]) -> Any:
    """Options as they may be shown. An unknown or misshapen one is hidden too, since it may be a mistyped secret."""
    if isinstance(given, list):
        return [_hide(item, spec, secrets) for item in given]
    if not isinstance(given, dict):
        return given and HIDDEN
    shown = {}
    for name, value in given.items():
        option = spec.get(name, {"no_log": True})
        shown[name] = _hide(value, option["options"], secrets) if "options" in option else value
        if value and option.get("no_log"):
            shown[name] = HIDDEN
            if isinstance(value, str):
                secrets.append(value)
        elif isinstance(shown[name], str):
            shown[name] = mask_text(shown[name])
    return shown


def _masked(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item, secrets) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(item, secrets) for item in value]
    if isinstance(value, str):
        for secret in sorted(secrets, key=len, reverse=True):
            value = value.replace(secret, HIDDEN)
    return value


def execute(spec: Mapping[str, Any], work: Callable[..., dict[str, Any]], masked: bool = False, **rules: Any) -> None:
    """Is the module: calls ``work`` with the options and ``check_mode``, and ends with its result.

    A result that quotes a server is ``masked``: it loses the passwords and tokens that the module was given.
    """
    module = Module(spec, **rules)
    os.umask(0o022)
    try:
        result = work(**module.params, check_mode=module.check_mode)
    except (TaskError, OSError) as error:
        result = {"failed": True, "msg": mask_text(str(error))}
    if masked:
        secrets: list[str] = []
        _hide(module.params, spec, secrets)
        result = {key: value if key in _NEVER_MASKED else _masked(value, secrets) for key, value in result.items()}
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
