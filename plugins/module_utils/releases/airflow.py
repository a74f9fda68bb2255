"""Work that needs an Airflow release's own Python. The programs are in ``lineage_agent.airflow_admin``."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path
from typing import Any

from ..host import agent, paths
from ..host.task import TaskError

USER = "airflow"
DATABASE = {
    "type": "dict",
    "required": True,
    "no_log": True,
    "options": {
        "metadata": {"type": "dict", "required": True},
        "canary": {"type": "dict", "required": True},
        "fernet_keys": {"type": "list", "required": True, "elements": "str"},
    },
}


def import_test(
    release: str, code: str, environment: dict[str, str], content: dict[str, Any], check_mode: bool
) -> dict[str, Any]:
    stamp = Path(code, f".imports-under-{Path(release).name}")
    if stamp.exists() or check_mode:
        return {"changed": False}
    with tempfile.TemporaryDirectory() as home:
        shutil.chown(home, USER, USER)
        env = {
            name: value.replace(str(paths.AIRFLOW_CODE), code).replace(str(paths.AIRFLOW_RELEASE), release)
            for name, value in environment.items()
        }
        # With a home of its own, the test neither reads the live configuration nor writes to the live logs.
        env |= {
            "AIRFLOW_HOME": home,
            "AIRFLOW_CONFIG": f"{home}/airflow.cfg",
            "AIRFLOW__LOGGING__BASE_LOG_FOLDER": home,
        }
        answer = agent.ask("airflow_admin.import_test", content, Path(release), USER, env)
    if answer["errors"]:
        errors = "\n".join(f"{name.removeprefix(f'{code}/')}:\n{error}" for name, error in answer["errors"].items())
        raise TaskError(f"These files do not import under {Path(release).name}. What was live stays live.\n{errors}")
    stamp.touch()
    return {"changed": False}


def database(
    release: str, state: str, database: dict[str, Any], adopt: bool, environment: dict[str, str], check_mode: bool
) -> dict[str, Any]:
    if check_mode and not agent.is_ready(Path(release)):
        return {"changed": False, "plan": "unknown", "rekey": False}
    request = {**database, "state": state, "adopt": adopt, "check_mode": check_mode}
    return agent.ask("airflow_admin.database", request, Path(release), USER, environment)


def content(release: str, environment: dict[str, str], check_mode: bool, **request: Any) -> dict[str, Any]:
    if check_mode and not agent.is_ready(Path(release)):
        return {"changed": True}
    return agent.ask("airflow_admin.content", request | {"check_mode": check_mode}, Path(release), USER, environment)
