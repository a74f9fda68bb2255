"""Work that needs an Airflow release's own Python. The programs are in ``lineage_agent.airflow_admin``."""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ..host import agent, paths
from ..host.task import TaskError
from . import live_code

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
    answer = ask_candidate("airflow_admin.import_test", content, release, code, environment)
    if answer["errors"]:
        errors = "\n".join(f"{name.removeprefix(f'{code}/')}:\n{error}" for name, error in answer["errors"].items())
        raise TaskError(f"These files do not import under {Path(release).name}. What was live stays live.\n{errors}")
    stamp.touch()
    return {"changed": False}


def ask_candidate(
    program: str, request: dict[str, Any], release: str, code: str, environment: dict[str, str]
) -> dict[str, Any]:
    """Runs a program as if the release and the code were live."""
    with tempfile.TemporaryDirectory() as home:
        places = moved(release, code)
        for name in live_code.folders(Path(code)):
            Path(home, name).symlink_to(Path(code, name))
        shutil.chown(home, USER, USER)
        live = re.compile(rf"({'|'.join(map(re.escape, places))})(?![\w.-])")
        env = {name: live.sub(lambda found: places[found[0]], value) for name, value in environment.items()}
        # With a home of its own, it neither reads the live configuration nor writes to the live logs.
        env |= {
            "AIRFLOW_HOME": home,
            "TMPDIR": home,
            "AIRFLOW_CONFIG": f"{home}/airflow.cfg",
            "AIRFLOW__LOGGING__BASE_LOG_FOLDER": home,
        }
        return agent.ask(program, request, Path(release), USER, env)


def moved(release: str, code: str) -> dict[str, str]:
    """Where each live folder is in the release and the code."""
    in_home = {f"{paths.AIRFLOW_HOME}/{name}": f"{code}/{name}" for name in live_code.folders(Path(code))}
    return {str(paths.AIRFLOW_CODE): code, str(paths.AIRFLOW_RELEASE): release, **in_home}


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
