"""The service that ends the runs which Airflow's listener leaves open. It has the account and settings of a unit's."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ...host import files, paths, services
from .additions import HEADER, environment_file
from .installation import Installation
from .session import SPOOL_GROUP
from .units import ENVIRONMENT_FILE

UNIT = "lineage-runs.service"
UNIT_FILE = f"{paths.UNITS}/{UNIT}"
NOTES = {"path": str(paths.RUN_NOTES), "state": "directory", "group": SPOOL_GROUP, "mode": "2775"}
_COPIED = f"{paths.EXISTING_CONFIG}/runs.env"
_START_SECONDS = 30


def unit_files(airflow: Installation) -> list[dict[str, Any]]:
    config, unit = airflow.main, airflow.main.unit
    # Their files are named, so that a changed password arrives. What their unit itself sets has to be copied.
    variables = {"PATH": f"{airflow.virtualenv.path}/bin:/usr/local/bin:/usr/bin:/bin", **unit.own_environment}
    variables |= {"AIRFLOW_HOME": str(config.home), "PYTHONDONTWRITEBYTECODE": "1"}
    if (credentials := Path("/run/credentials", unit.name)).is_dir():
        variables["CREDENTIALS_DIRECTORY"] = str(credentials)
    python = str(airflow.virtualenv.python).replace("\\", "\\\\").replace('"', '\\"')
    lines = [
        "[Unit]",
        "Description=Ends the lineage runs that Airflow leaves open",
        "StartLimitIntervalSec=0",
        "[Service]",
        f"User={unit.account.pw_name}",
        f"SupplementaryGroups={' '.join([*unit.groups, SPOOL_GROUP])}",
        f"WorkingDirectory=-{unit.folder}",
        *(f"EnvironmentFile=-{path}" for path in (_COPIED, *unit.environment_files, ENVIRONMENT_FILE)),
        f'ExecStart="{python}" -P -m lineage_agent.reconciling.service',
        "Restart=always",
        "RestartSec=15",
        "SyslogIdentifier=lineage-runs",
        "[Install]",
        "WantedBy=multi-user.target",
    ]
    return [
        {"path": _COPIED, "content": environment_file(variables), "secret": True, "mode": "0600"},
        {"path": UNIT_FILE, "content": HEADER + "\n".join(lines).replace("%", "%%") + "\n"},
    ]


def run(changed: list[str], check_mode: bool) -> list[str]:
    """Returns what was done. `changed` has the files that a check would have written."""
    source = paths.AGENT_SOURCE / "lineage_agent"
    watch = [str(paths.EXISTING_CONFIG), *map(str, sorted(source.glob("reconciling/*.py"))), f"{source}/transport.py"]
    done = services.reconcile([{"name": UNIT, "watch": watch}], [], changed, True, _START_SECONDS, check_mode)
    return [f"{action} {UNIT}" for action in ("start", "restart") if done[f"{action}ed"]]


def remove(check_mode: bool) -> list[str]:
    removed = services.reconcile([], [UNIT], [], True, 0, check_mode)["removed"]
    removed += files.reconcile([{"path": NOTES["path"], "state": "absent"}], check_mode)["paths"]
    return [f"remove {name}" for name in removed]
