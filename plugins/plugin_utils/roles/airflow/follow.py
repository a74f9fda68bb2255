"""The follower, which takes each push to the DAGs' branch without a play."""

import json
import re
from typing import TypedDict

from ....module_utils.releases import follower, git_snapshot
from ...inventory.hosts import Host
from ...inventory.schema import COLLECTION
from ...model.role import Document

_SOURCE = COLLECTION / "plugins/module_utils"
_DAY = 86400


class Follower(TypedDict):
    seconds: int
    folders: dict[str, str]  # its program is the code that the modules of a play run
    source: Document
    note: str


def settings(host: Host, git: Document | None) -> Follower | None:
    dags = host["airflow_dags"]
    if not dags["follow"]:
        return None
    if not git:
        host.fault("airflow_dags.follow is true, but the DAGs come from no repository. Set git and version.")
        return None
    if re.fullmatch(git_snapshot.COMMIT, dags["version"] or ""):
        host.fault("airflow_dags.follow is true, and version is a commit, which never moves. Write a branch.")
    if not 5 <= dags["follow_seconds"] <= _DAY:
        host.fault(f"airflow_dags.follow_seconds is {dags['follow_seconds']}. Write 5 to {_DAY}.")
    chosen = {key: git[key] for key in ("version", "subdir", "layout", "requirements")}
    return {
        "seconds": dags["follow_seconds"],
        "folders": {f"lineage_follower/{name}": str(_SOURCE / name) for name in ("host", "releases")},
        "source": {"url": git["git"], "deploy_key": git["deploy_key"], "known_hosts": git["known_hosts"], **chosen},
        "note": json.dumps({"url": re.sub(r"(?<=://)[^/]*@", "", dags["git"]), **chosen}, sort_keys=True) + "\n",
    }


def notes(found: Follower | None) -> dict[str, str]:
    return {follower.SETTINGS_NOTE: found["note"]} if found else {}
