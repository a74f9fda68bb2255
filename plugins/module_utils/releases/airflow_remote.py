"""Tries the task logs' bucket and the secrets backend under a release that is not live yet."""

from __future__ import annotations

from typing import Any

from .airflow import ask_candidate


def check(release: str, code: str, environment: dict[str, str], check_mode: bool, **request: Any) -> dict[str, Any]:
    if check_mode:
        return {"changed": False}
    return ask_candidate("airflow_admin.remote_check", request, release, code, environment)
