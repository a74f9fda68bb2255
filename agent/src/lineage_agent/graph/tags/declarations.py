"""The inventory's `lineage_datasets` and `lineage_tags`. The controller validates them with this module too."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lineage_agent.base import paths
from lineage_agent.base.shapes import ConfigError, build, read_config

PATH = paths.SETTINGS / "tags.json"
# In Marquez, these begin the tags that stand for an uncertain tag and for an owner.
MAYBE, OWNER = "maybe:", "owner:"
_TAG = re.compile(r"\w[\w.:-]{0,49}", re.ASCII)
_LONGEST_OWNER = 58
_LONGEST_NAME = 1000


@dataclass(frozen=True)
class Entry:
    """What is said about the datasets or columns of a name or a pattern."""

    name: str
    tags: Sequence[str] = ()
    owners: Sequence[str] = ()
    description: str = ""

    def __post_init__(self) -> None:
        _need_name("name", self.name)
        for tag in self.tags:
            _need_tag("tags", tag)
        for owner in self.owners:
            if not (_is_line(owner) and len(owner) <= _LONGEST_OWNER):
                raise ConfigError(f"owners has {owner!r}. Write each as one line of up to {_LONGEST_OWNER} characters.")
        _need_description(self.description)
        if not (self.tags or self.owners or self.description):
            raise ConfigError(f"nothing is said about {self.name}. Give it tags, owners or a description.")
        object.__setattr__(self, "tags", tuple(tag.lower() for tag in self.tags))


@dataclass(frozen=True)
class Tag:
    name: str
    description: str = ""
    follows: bool | None = None
    stops: Sequence[str] = ()
    stops_at_masking: bool = False
    forbidden_in: Sequence[str] = ()
    allowed_in: Sequence[str] = ()
    severity: Literal["warning", "critical"] = "critical"

    def __post_init__(self) -> None:
        _need_tag("name", self.name)
        _need_description(self.description)
        for option in ("stops", "forbidden_in", "allowed_in"):
            for name in getattr(self, option):
                _need_name(option, name)
        if self.allowed_in and not self.forbidden_in:
            raise ConfigError("allowed_in lists the exceptions to forbidden_in, which is empty. Set that too.")
        object.__setattr__(self, "name", self.name.lower())

    def follows_from(self, column: bool) -> bool:
        """A label such as `gold` stays on its dataset. One that a rule guards must not be left behind by a copy."""
        return (column or bool(self.forbidden_in)) if self.follows is None else self.follows


@dataclass(frozen=True)
class Declarations:
    datasets: Sequence[Entry] = ()
    tags: Sequence[Tag] = ()

    def __bool__(self) -> bool:
        return bool(self.datasets)

    def in_use(self) -> list[Tag]:
        listed = {tag.name: tag for tag in self.tags}
        return [listed.get(name) or Tag(name) for name in sorted({n for entry in self.datasets for n in entry.tags})]


def parse(datasets: Sequence[Any] = (), tags: Sequence[Any] = ()) -> Declarations:
    found = Declarations(
        [build(Entry, one, f"lineage_datasets[{place}]") for place, one in enumerate(datasets)],
        [build(Tag, one, f"lineage_tags[{place}]") for place, one in enumerate(tags)],
    )
    used, names = [tag.name for tag in found.in_use()], [tag.name for tag in found.tags]
    for name in names:
        if names.count(name) > 1:
            raise ConfigError(f"lineage_tags has {name} {names.count(name)} times. Merge them.")
        if name not in used:
            others = f" It uses {', '.join(used)}." if used else ""
            raise ConfigError(f"lineage_tags has {name}, which lineage_datasets gives to no dataset or column.{others}")
    return found


def load(path: Path | None = None) -> Declarations:
    """site.yml writes the file only if something is declared."""
    path = path or PATH
    return read_config(path, parse) if path.exists() else Declarations()


def _is_line(text: object) -> bool:
    return isinstance(text, str) and bool(text.strip()) and text.isprintable()


def _need_name(option: str, name: str) -> None:
    if not (_is_line(name) and len(name) <= _LONGEST_NAME and name.strip(' "`')[-1:] not in ("", ".")):
        raise ConfigError(f"{option} has {name!r}. Write a name such as raw.orders.email, or a pattern such as raw.*.")


def _need_tag(option: str, name: str) -> None:
    if not (isinstance(name, str) and _TAG.fullmatch(name)):
        raise ConfigError(f"{option} has {name!r}. Write a tag in up to 50 letters, digits and _ . : -.")
    if name.lower().startswith((MAYBE, OWNER)):
        raise ConfigError(f"{option} has {name!r}, but tags that begin with {MAYBE} or {OWNER} are the stack's own.")


def _need_description(text: str) -> None:
    if "\0" in text:
        raise ConfigError("description has a NUL character, which Marquez cannot store.")
