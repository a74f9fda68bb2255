"""The Docker engine under Marquez."""

from typing import TypedDict

from ..inventory.hosts import Host
from ..model import network
from ..model.role import Role


class Settings(TypedDict):
    packages: list[str] | None
    proxy: dict[str, str]
    may_restart: bool


def applies(host: Host) -> bool:
    return host.is_in("marquez")


def settings(host: Host) -> Settings:
    proxy = {name.upper(): value for name, value in network.proxy(host).items()}
    return {
        "packages": host["docker_engine_packages"],
        "proxy": proxy,
        "may_restart": "docker_restart" in host["stack_allow"],
    }


ROLE = Role(applies, settings)
