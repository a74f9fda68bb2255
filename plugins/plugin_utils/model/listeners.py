"""A service of the agent that an nginx reaches at a Unix socket, for the listener templates of the role _common."""

from ...module_utils.host import paths
from .role import Document

AGENT_FILES = (str(paths.AGENT_ENVIRONMENT), str(paths.AGENT_SOURCE))


def socket(name: str) -> str:
    return f"/run/{name}.sock"


def units(name: str) -> list[str]:
    return [f"{name}.socket", f"{name}.service"]


def listener(name: str, description: str, user: str, group: str, arguments: list[str], *watch: str) -> Document:
    """Only ``group`` can connect."""
    inputs = [*AGENT_FILES, *watch]
    return {
        "name": name,
        "description": description,
        "user": user,
        "group": group,
        "socket": socket(name),
        "command": [str(paths.AGENT_COMMAND), *arguments],
        "units": [{"name": f"{name}.socket"}, {"name": f"{name}.service", "watch": inputs}],
    }
