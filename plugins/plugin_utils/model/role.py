"""What a role tells the rest of the stack, and the mappings that several roles hand to modules."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypedDict

from ...module_utils.releases.recipe import Recipe
from ..inventory.hosts import Host, Stack


@dataclass(frozen=True)
class Port:
    number: int
    variable: str
    unit: str  # a pattern: the port is not "in use" while such a unit runs
    privileged: bool = False  # whether that unit may listen below 1024


@dataclass(frozen=True)
class Needs:
    ports: list[Port] = field(default_factory=list)
    memory_mb: int = 0
    disk_mb: dict[str, int] = field(default_factory=dict)  # by the folder that it goes to


class Environment(TypedDict, total=False):
    """It has one of these."""

    lock_file: str
    packages: list[str]
    recipe: Recipe


class File(TypedDict, total=False):
    path: str
    content: str
    state: str
    target: str
    owner: str
    group: str
    mode: str
    secret: bool
    keep: bool


# Only written here. Its keys belong to its reader: a module, a template, the agent, Airflow or an engine.
Document = dict[str, object]


@dataclass(frozen=True)
class Role:
    applies: Callable[[Host], bool] = lambda host: False  # whether site.yml gives it to the host
    settings: Callable[[Host], object] = lambda host: None  # deriving them reports their faults
    needs: Callable[[Host], Needs] = lambda host: Needs()
    environments: Callable[[Host], list[Environment]] = lambda host: []  # of Python, which a bundle must hold
    check: Callable[[Stack], None] = lambda stack: None  # refusals that concern several hosts
    units: tuple[str, ...] = ()  # patterns; they are stopped on a host where the role no longer applies
