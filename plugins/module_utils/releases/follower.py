"""Takes a branch's last commit live as the tag dags would. A timer runs it on each host, without Ansible.

It builds on the live release, and only on one that a play deployed with the follower's own settings. So it never
undoes a play that has pinned another version.
"""

from __future__ import annotations

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from ..host import files, paths, systemd
from ..host.masking import mask_text
from ..host.task import TaskError, locked
from . import airflow, folder_release, git_snapshot, live_code, plan

SETTINGS_NOTE = ".follows"  # in a release of the code
# An import can fail for a reason outside the commit, such as a missing Variable. It is too costly to try each time.
_RETRY_SECONDS = 600
_RESTARTING = ("plugins", "modules", "config")

Json = dict[str, Any]


def main() -> int:
    os.umask(0o022)
    # An upgrade, a rollback and a restore stop Airflow, and then nothing may switch.
    if not systemd.is_active("airflow-*.service"):
        return 0
    status = follow(files.read_json(paths.FOLLOWER_CONFIG), files.read_json(paths.FOLLOWER_STATUS) or {}, time.time())
    files.write(paths.FOLLOWER_STATUS, json.dumps(status), 0o644)
    return 1 if status["problem"] else 0


def follow(config: Json, last: Json, now: float) -> Json:
    """Returns the new status. Anyone can read that, so the details of a problem go only to the journal."""
    status: Json = {"branch": config["source"]["version"], "attempt": None, "problem": None}
    status |= {"checked": now, "tried": now}
    live = live_code.current()
    try:
        if files.read(Path(live[1], SETTINGS_NOTE)) != config["note"]:
            raise TaskError("The live DAGs were not deployed from this branch, so it is not followed. Run site.yml.")
        commit = git_snapshot.export(
            str(paths.AIRFLOW_GIT), **config["source"], replaces=f"{paths.AIRFLOW_CODE}/dags", check_mode=False
        )
        status["attempt"] = [commit["commit"], *live]
        if status["attempt"] == last.get("attempt") and last["problem"] and 0 <= now - last["tried"] < _RETRY_SECONDS:
            print(last["problem"], file=sys.stderr)
            return last | {"checked": now}
        _take(commit, config.get("plan"), *live)
    except (TaskError, OSError) as error:
        start = f"Commit {status['attempt'][0][:12]} is not live. " if status["attempt"] else ""
        text = mask_text(f"{start}{error}")
        print(text, file=sys.stderr)
        status["problem"] = text.partition("\n")[0]
    return status | {"since": last["since"] if status["problem"] and last.get("problem") else now}


def _take(commit: Json, enforced: Json | None, release: str, live: str) -> None:
    source = files.read_json(Path(live, paths.MANIFEST))["dags/"]
    if source == commit["path"]:
        return
    if _in_repository(source) != _in_repository(commit["path"]):
        raise TaskError("It changes the layout of the repository. Set airflow_dags.layout, and run site.yml.")
    if commit["notes"].get(git_snapshot.PACKAGES_NOTE, "") != files.read(Path(live, git_snapshot.PACKAGES_NOTE)):
        raise TaskError("It changes the requirements or packages.txt, and only a play installs packages. Run site.yml.")
    staged = folder_release.restage(
        Path(live), {} if commit["project"] else {"dags": commit["path"]}, commit["project"]
    )
    if parts := [part for part in _RESTARTING if f"{live}/.digests/{part}" in staged["paths"]]:
        raise TaskError(f"It changes {' and '.join(parts)}, and only a play restarts Airflow. Run site.yml.")
    candidate = release, staged["path"], live_code.environment(), plan.NO_CONTENT
    airflow.import_test(*candidate, check_mode=False)
    if enforced:
        made = plan.check(*candidate, enforced, enforce=True, check_mode=False)
        if made.get("failed"):
            raise TaskError("\n".join([made["msg"], *made["lines"]]))
        print(*made["lines"], sep="\n")
    with locked(paths.AIRFLOW_CODE.parent):
        if live_code.current() != (release, live):
            raise TaskError("A play switched the code meanwhile. The next turn starts from that.")
        warnings = live_code.switch_locked(release, staged["path"])["warnings"]
    print(f"Commit {commit['commit'][:12]} is live.", *warnings, sep="\n")


def _in_repository(folder: str) -> tuple[str, ...]:
    return Path(folder).relative_to(paths.AIRFLOW_GIT).parts[1:]


if __name__ == "__main__":
    sys.exit(main())
