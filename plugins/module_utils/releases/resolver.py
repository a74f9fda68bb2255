"""Resolves a recipe into a lock, with uv.

To keep a pin that it was told to prefer, uv goes back through another package's releases without limit. So a result
counts only if what is new in it is as new as it would be without those pins.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..host.platform import WHEEL_TAG
from ..host.task import DOWNLOAD_ADVICE, TaskError, run, tail
from . import lock_text, url_logins, uv
from .lock_text import normal_name, versions
from .package_index import PYPI, Index
from .recipe import Line, Recipe, key, requirements_key

_VERSIONED = re.compile(r"(?m)^(\w[\w.-]*)\s*(?:\[[^\]]*\])?\s*[<>=!~@(]")
# One resolution is several calls. Where a mirror sends no cache headers, each would ask for every package again.
_CACHING = 'cache-control = { api = "max-age=120", files = "max-age=86400" }'
_ONLY_FOR_RESOLVING = ("--pre", "--constraint", "--requirement")


class ConflictError(TaskError):
    """No set of versions meets the requirements."""


@dataclass(frozen=True)
class Tool:
    """uv, its environment, and a private folder."""

    program: Path
    env: Mapping[str, str]
    scratch: Path


def resolve(recipe: Recipe, python: str, machine: str, tool: Tool, previous: str = "") -> tuple[str, list[str]]:
    """The lock, and warnings. What the base lock lacks keeps the version that it has in ``previous``, if it can."""
    return _Resolution(recipe, python, machine, tool, previous).lock()


class _Resolution:
    def __init__(self, recipe: Recipe, python: str, machine: str, tool: Tool, previous: str) -> None:
        self._recipe, self._python, self._machine, self._tool = recipe, python, machine, tool
        self._asked, self._logins = recipe["asked"], recipe["asked"]["logins"]
        self._lines = [line["text"] for line in self._asked["requirements"]]
        self._newest: dict[str, str] = {}
        self._by_extras: set[str] = set()  # far behind, and asked for as in apache-airflow[google]
        self._base = versions(recipe["base"])
        self._kept = "\n".join(text for name, _, text in lock_text.entries(previous) if name not in self._base)
        self._preferred = "\n".join([*(text for _, _, text in lock_text.entries(recipe["base"])), self._kept])
        self._limits = [line["text"] for line in self._asked["constraints"]] + self._remote_constraints()
        self._versioned = set(map(normal_name, _VERSIONED.findall("\n".join(self._lines + self._limits))))
        self._ours = recipe["fixed"] + [line for line in recipe["held"] if line["name"] not in self._versioned]

    def lock(self) -> tuple[str, list[str]]:
        wanted = self._lines + self._recipe["own"]
        found = self._compile(wanted, self._preferred, hashes=True)
        behind = self._behind(found)
        if behind:
            found = self._compile(wanted, self._preferred, self._floors(wanted), hashes=True)
            behind = self._behind(found)
        fields = {
            "environment": self._recipe["name"],
            "requirements": requirements_key(self._recipe),
            "recipe": key(self._recipe),
            "python": self._python,
        }
        options = [line for line in self._asked["options"] if line.split()[0] not in _ONLY_FOR_RESOLVING]
        return lock_text.compose(fields, options, self._pins(found)), self._warnings(versions(found), behind)

    def _behind(self, found: str) -> dict[str, str]:
        """The newest release that the user allows of each package that got an older one, and not from a lock."""
        preferred = {(name, version) for name, version, _ in lock_text.entries(self._preferred)}
        chosen = {name: v for name, v in versions(found).items() if (name, v) not in preferred and "://" not in v}
        if unknown := sorted(chosen.keys() - self._newest.keys()):
            self._newest |= versions(self._compile([*self._lines_for(unknown), *unknown], more=["--no-deps"]))
        return {name: self._newest[name] for name in chosen if _number(chosen[name]) < _number(self._newest[name])}

    def _floors(self, wanted: list[str]) -> list[str]:
        """The least versions of the new packages: those that they get when no pin of the base lock is in their way."""
        free, tried = self._compile(wanted, self._kept), set(self._base)
        settled: list[str] = []
        # Which of two packages gives way depends on the order in which uv has met them.
        while behind := sorted(self._lagging(free) - tried, key=lambda name: (name not in self._names(), name)):
            name, before = behind[0], versions(free)
            tried.add(name)
            leaves = _leaves(free) & self._names()
            floors = [*settled, *(_at_least(other, before[other]) for other in leaves)]
            try:
                trial = self._compile(wanted, self._kept, [*floors, self._floor(name, self._newest[name])])
                after = {other: got for other, got in versions(trial).items() if other not in self._base}
                if name in leaves or not any(
                    _is_far_behind(got, before.get(other, got)) for other, got in after.items()
                ):
                    free = trial
            except ConflictError:
                if name in leaves and name not in self._versioned:
                    free = self._recent(wanted, free, name, settled)
            if name in leaves:
                settled.append(_at_least(name, _series(versions(free)[name])))
        extended = {line["name"] for line in self._asked["requirements"] if "[" in line["text"]}
        self._by_extras = {name for name in self._lagging(free) if extended.intersection(_reasons(free)[name])}
        new = {name: version for name, version in versions(free).items() if name not in self._base}
        return [self._floor(name, version) for name, version in new.items()]

    def _floor(self, name: str, version: str) -> str:
        """What is only needed by others need not be the very newest, at the cost of a pin."""
        return _at_least(name, version if name in self._names() else _series(version))

    def _lagging(self, found: str) -> set[str]:
        got, asked = versions(found), self._names()
        return {name for name, new in self._behind(found).items() if name in asked or _is_far_behind(got[name], new)}

    def _recent(self, wanted: list[str], free: str, name: str, floors: list[str]) -> str:
        """No package limits this one, so if it is far behind, that is only because its old releases ask for less."""
        got = versions(free)[name]
        if not _is_far_behind(got, self._newest[name]):
            return free
        alone = versions(self._compile(self._lines_for([name]) + self._recipe["own"]))[name]
        if not _is_far_behind(got, alone):
            return free
        try:
            return self._compile(wanted, self._kept, [*floors, _at_least(name, _series(alone))])
        except ConflictError as conflict:
            raise ConflictError(
                f"{name} would go back from {alone} to {got}. To accept that, write {name}=={got}.\n{conflict}"
            ) from None

    def _names(self) -> set[str]:
        return {line["name"] for line in self._asked["requirements"]}

    def _lines_for(self, names: Iterable[str]) -> list[str]:
        return [line["text"] for line in self._asked["requirements"] if line["name"] in names]

    def _pins(self, found: str) -> list[str]:
        """The user's hashes replace the index's, which uv has put there unchecked."""
        given = {line["name"]: line["hashes"] for line in self._asked["requirements"] if line["hashes"]}
        return [
            " \\\n    --hash=".join([text.partition(" \\\n")[0], *given[name]]) if name in given else text
            for name, _, text in sorted(lock_text.entries(found))
        ]

    def _warnings(self, got: dict[str, str], behind: dict[str, str]) -> list[str]:
        warnings = [
            f"{name} is {got[name]}, since the newest release, {newest}, does not fit the other requirements. "
            f"To see why, ask for {name}=={newest}."
            for name, newest in behind.items()
            if name in self._names() or name in self._by_extras - self._base.keys()
        ]
        return warnings + [
            f"{name} is {got[name]}, as you asked. This collection is tested with {self._base[name]}."
            for name in (line["name"] for line in self._recipe["held"] if line not in self._ours)
            if name in got and got[name] != self._base.get(name, got[name])
        ]

    def _remote_constraints(self) -> list[str]:
        index, lines = Index({**os.environ, **self._tool.env}, self._logins), []
        for option, _, url in (line.partition(" ") for line in self._asked["options"]):
            if option == "--constraint":
                lines += index.download(url, None).decode("utf-8-sig", "replace").splitlines()
        return lines

    def _compile(
        self,
        wanted: list[str],
        preferred: str = "",
        floors: Iterable[str] = (),
        hashes: bool = False,
        more: Iterable[str] = (),
    ) -> str:
        options = self._asked["options"]
        passed = [line for line in options if line.split()[0] not in ("--pre", "--constraint", "--trusted-host")]
        limits = [*self._limits, *(line["text"] for line in self._ours), *floors]
        # uv prefers the versions, and keeps the hashes, that it finds in the file that it is to write.
        texts = {"wanted.txt": "\n".join(passed + wanted), "limits.txt": "\n".join(limits), "found.txt": preferred}
        for name, text in texts.items():
            (self._tool.scratch / name).write_text(url_logins.restored(text, self._logins), encoding="utf-8")
        index = json.dumps(url_logins.removed(self._tool.env.get("UV_DEFAULT_INDEX") or PYPI))
        (self._tool.scratch / "settings.toml").write_text(f"[[index]]\nurl = {index}\ndefault = true\n{_CACHING}")
        command = [
            *(str(self._tool.program), "pip", "compile", "wanted.txt", "-c", "limits.txt", "-o", "found.txt", "-q"),
            *("--python", sys.executable, "--python-version", self._python),
            *("--python-platform", f"{self._machine}-{WHEEL_TAG}", "--no-header", "--config-file", "settings.toml"),
            *(["--generate-hashes", "--no-annotate"] if hashes else ["--annotation-style", "line"]),
            *(["--prerelease", "allow"] if "--pre" in options else []),
            *more,
        ]
        done = run(command, env={**self._tool.env, **uv.access(options, self._logins)}, cwd=self._tool.scratch)
        if done.returncode:
            raise self._failure(url_logins.removed(done.stderr))
        return url_logins.removed((self._tool.scratch / "found.txt").read_text(encoding="utf-8"))

    def _failure(self, output: str) -> TaskError:
        what = f"{self._recipe['name']}'s environment"
        if "No solution found" not in output:
            return TaskError(f"Cannot resolve the packages of {what}. {DOWNLOAD_ADVICE}\n{tail(output)}")
        # uv ends each step of its proof with the requirements that the step used.
        cited = " ".join(re.findall(r"(?is)you require\s(.*?)(?:we can conclude|$)", output))
        names = set(map(normal_name, re.findall(r"[A-Za-z0-9][\w.-]*\w", cited)))
        lines: list[Line] = [*self._asked["requirements"], *self._asked["constraints"], *self._ours]
        involved = [f"  {line['text']} ({line['where']})" for line in lines if line["name"] in names]
        heading = f"These requirements of {what} cannot be met on Python {self._python}:"
        proof = [tail(output, 10), "The running release is untouched."]
        return ConflictError("\n".join([heading, *involved, *proof]))


def _reasons(annotated: str) -> dict[str, list[str]]:
    """The packages that require each package."""
    via = {name: text.partition("# via ")[2].split(", ") for name, _, text in lock_text.entries(annotated)}
    return {name: [reason for reason in via[name] if not reason.startswith("-")] for name in via}


def _leaves(annotated: str) -> set[str]:
    return {name for name, reasons in _reasons(annotated).items() if not reasons}


def _at_least(name: str, version: str) -> str:
    return name if "://" in version else f"{name}>={version.partition('+')[0]}"


def _number(version: str) -> tuple[int, ...]:
    release = re.match(r"(?:\d+!)?(\d+(?:\.\d+)*)", version)
    return tuple(map(int, f"{release[1] if release else 0}.0.0.0".split(".")))[:4]


def _series(version: str) -> str:
    """The first release that is compatible with this one, by semantic versioning."""
    if not re.fullmatch(r"[\d.]+", version):
        return version
    major, minor = _number(version)[:2]
    return str(major) if major else f"0.{minor}"


def _is_far_behind(version: str, newest: str) -> bool:
    (major, minor), (newest_major, newest_minor) = _number(version)[:2], _number(newest)[:2]
    return major < newest_major or (newest_major == 0 and minor * 2 < newest_minor)
