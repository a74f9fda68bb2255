"""Ansible's module class, and how its options are shown."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NoReturn

from ansible.module_utils.basic import AnsibleModule

from .masking import mask_text

HIDDEN = "********"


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
        text = f"Invoked with {hide(self.params, self._declared, [])}" if log_args else msg
        super().log(text)  # type: ignore[no-untyped-call]

    def exit_json(self, **result: Any) -> NoReturn:
        super().exit_json(**result, invocation={"module_args": hide(self.params, self._declared, [])})

    def fail_json(self, msg: str, **result: Any) -> NoReturn:
        super().fail_json(msg, **result, invocation={"module_args": hide(self.params, self._declared, [])})


def _unmarked(spec: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: option | {"no_log": False} | ({"options": _unmarked(option["options"])} if "options" in option else {})
        for name, option in spec.items()
    }


def hide(given: Any, spec: Mapping[str, Any], secrets: list[str]) -> Any:
    """Options as they may be shown. An unknown or misshapen one is hidden too, since it may be a mistyped secret."""
    if isinstance(given, list):
        return [hide(item, spec, secrets) for item in given]
    if not isinstance(given, dict):
        return given and HIDDEN
    shown = {}
    for name, value in given.items():
        option = spec.get(name, {"no_log": True})
        shown[name] = hide(value, option["options"], secrets) if "options" in option else value
        if value and option.get("no_log"):
            shown[name] = HIDDEN
            if isinstance(value, str):
                secrets.append(value)
        elif isinstance(shown[name], str):
            shown[name] = mask_text(shown[name])
    return shown


def without(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: without(item, secrets) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without(item, secrets) for item in value]
    if isinstance(value, str):
        for secret in sorted(secrets, key=len, reverse=True):
            value = value.replace(secret, HIDDEN)
    return value
