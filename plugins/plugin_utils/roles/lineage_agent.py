"""The agent, which the other roles build on."""

from typing import TypedDict

from ...module_utils.host import paths
from ..inventory.hosts import Host
from ..inventory.schema import COLLECTION
from ..inventory.topology import GROUPS
from ..model.role import Environment, Needs, Role
from . import lineage_monitor, openlineage


class Settings(TypedDict):
    source: str
    lock_file: str


def applies(host: Host) -> bool:
    """With lineage off, a host that only has an Airflow of its own is left as it was."""
    if [group for group in GROUPS if host.is_in(group)] != ["airflow_existing"]:
        return True
    return openlineage.applies(host) or lineage_monitor.applies(host) or bool(host["stack_bundle"])


def needs(host: Host) -> Needs:
    return Needs(disk_mb={str(paths.AGENT_ENVIRONMENT): 300})


def settings(host: Host) -> Settings:
    agent = COLLECTION / "agent"
    return {"source": str(agent / "src" / "lineage_agent"), "lock_file": str(agent / "requirements.txt")}


def environments(host: Host) -> list[Environment]:
    return [{"lock_file": settings(host)["lock_file"]}]


ROLE = Role(applies, settings, needs, environments)
