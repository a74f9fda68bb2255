"""Where the monitor's files are."""

from ....module_utils.host import paths
from ...model.role import File

FOLDER = f"{paths.SETTINGS}/monitor"


def file(name: str, content: str | None) -> File:
    path = f"{FOLDER}/{name}"
    return {"path": path, "content": content} if content else {"path": path, "state": "absent"}
