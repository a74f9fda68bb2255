"""Reads Python requirements, from a variable or a file in pip's format, and reports each bad one with its place."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ...module_utils.releases import url_logins
from ...module_utils.releases.recipe import Asked, Line, logical_lines
from .hosts import Host, UnreadableError
from .schema import shown

_SHORT = {"-r": "--requirement", "-c": "--constraint", "-e": "--editable", "-i": "--index-url", "-f": "--find-links"}
_WITH_URL = ("--index-url", "--extra-index-url", "--find-links")
_WITH_WORD = ("--trusted-host", "--no-binary", "--only-binary")
# Each is how uv works anyway, or concerns only pip itself.
_IGNORED = ("--prefer-binary", "--require-hashes", "--use-feature", "--use-deprecated", "--no-cache-dir")
_PYPI = ("pypi.org", "pypi.python.org")
_URL = re.compile(r"(git\+\w+|https?|file)://\S+")
_ARCHIVE = re.compile(r"\.(whl|zip|tar\.gz)$")
_FORMS = "Write a requirement: name, name==1.0 or name @ URL."
_LOCAL = "Publish the package, and name it or its URL. Your own modules can go into airflow_modules."


@dataclass(frozen=True)
class Source:
    """A requirements file. ``read`` raises OSError, UnicodeError or UnreadableError for one that it cannot give."""

    path: str
    read: Callable[[str], str]
    root: str  # messages name the files from here


class _BadLineError(Exception):
    """Its text is the advice."""


class Reader:
    """Collects what is asked for in ``asked``. Faults go to the host."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._open: list[str] = []
        self.asked: Asked = {"requirements": [], "constraints": [], "options": [], "logins": []}

    def add(self, text: str, where: str) -> None:
        """One requirement from a variable."""
        try:
            if "\n" in text.strip() or _URL.match(text.strip()):
                raise _BadLineError(_FORMS)
            self.asked["requirements"].append(self._requirement(text.strip(), where, []))
        except _BadLineError as error:
            self._refuse(where, text, str(error))

    def add_file(self, source: Source, where: str, constraints: bool = False) -> None:
        name = posixpath.relpath(source.path, source.root)
        if source.path in self._open:
            self._host.fault(f"{where} names {name}, which thereby includes itself.")
            return
        try:
            text = source.read(source.path).removeprefix("\ufeff")
        except UnicodeError:
            self._host.fault(f"{where} names {name}, which is not in UTF-8. PowerShell writes UTF-16: save it anew.")
            return
        except (OSError, UnreadableError):
            self._host.fault(
                f"{where} names {name if self._open else source.path}, which is missing or cannot be read as text."
            )
            return
        self._open.append(source.path)
        for number, line in logical_lines(text):
            try:
                self._line(self._expanded(line), f"{name}, line {number}", source, constraints)
            except _BadLineError as error:
                self._refuse(f"{name}, line {number},", line, str(error))
        self._open.pop()

    def _refuse(self, where: str, text: str, advice: str) -> None:
        # A URL that cannot be parsed may have its password anywhere.
        self._host.fault(f"{where} has {shown(re.sub(r'://.*', '://...', text.strip(), flags=re.DOTALL))}. {advice}")

    def _expanded(self, line: str) -> str:
        def value(name: re.Match[str]) -> str:
            if self._host["airflow_env"].get(name[1]) is None:
                raise _BadLineError(f"Set {name[1]} in airflow_env, from which it is taken.")
            return str(self._host["airflow_env"][name[1]]).strip()

        return re.sub(r"\$\{([A-Z0-9_]+)\}", value, line)

    def _line(self, line: str, where: str, source: Source, constraints: bool) -> None:
        text, *rest = re.split(r"(?:^|\s+)(?=--?[A-Za-z])", line, maxsplit=1)
        hashes = []
        for option, value in _options("".join(rest)):
            if option == "--hash" and text and re.fullmatch(r"sha(256|384|512):[0-9a-fA-F]{64,128}", value):
                hashes.append(value.lower())
            elif option == "--hash":
                raise _BadLineError("Write --hash=sha256:DIGEST after a requirement, or end the line before with \\.")
            elif text:
                raise _BadLineError(f"Only --hash can follow a requirement, and {option} cannot.")
            elif option == "--editable":
                text = value
            elif option in ("--requirement", "--constraint") and not _URL.match(value):
                path = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), value.replace("\\", "/")))
                self.add_file(Source(path, source.read, source.root), f"{where},", option == "--constraint")
            else:
                self._option(option, value)
        if text:
            self.asked["constraints" if constraints else "requirements"].append(self._requirement(text, where, hashes))

    def _option(self, option: str, value: str) -> None:
        options = self.asked["options"]
        if option in (*_WITH_URL, "--requirement", "--constraint"):
            if not re.fullmatch(r"(https?|file)://\S+", value):
                raise _BadLineError("Write a URL that the hosts can reach, with https://, http:// or file://.")
            url = self._without_login(value)
            if option.endswith("index-url") and urlsplit(url).hostname in _PYPI:
                return  # stack_package_index stands for it, and is always asked last
            line = f"{'--extra-index-url' if option == '--index-url' else option} {url}"
        elif option in _WITH_WORD and re.fullmatch(r"[\w.:,\[\]-]+", value):
            line = f"{option} {value}"
        elif option == "--pre":
            line = option
        elif option in _IGNORED:
            return
        elif option == "--no-index":
            raise _BadLineError("Airflow's own packages need an index. For hosts without one, set stack_bundle.")
        else:
            raise _BadLineError("That is no option of a requirements file, or its value is missing.")
        if line not in options:
            options.append(line)

    def _requirement(self, text: str, where: str, hashes: list[str]) -> Line:
        if url := _URL.match(text):
            name = _name_in(url[0])
            if not name:
                raise _BadLineError("Say which package that is: name @ URL.")
            address = re.sub(r"#$", "", re.sub(r"(?<=[#&])egg=[^&]*&?", "", url[0].rstrip(";")).rstrip("&"))
            text = f"{name} @ {address} {text[len(url[0].rstrip(';')) :]}"
        elif re.match(r"[./~]|\w:\\|[\w.-]+[/\\]", text) or _ARCHIVE.search(text.split("@")[0].strip()):
            raise _BadLineError(f"That is a path, which the hosts do not have. {_LOCAL}")
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            raise _BadLineError(_FORMS) from None
        if requirement.url:
            if not _URL.fullmatch(requirement.url):
                raise _BadLineError(f"Write a URL with https://, git+https://, git+ssh:// or file://. {_LOCAL}")
            requirement.url = self._without_login(requirement.url)
        requirement.name = canonicalize_name(requirement.name)
        return {"text": str(requirement), "name": requirement.name, "where": where, "hashes": sorted(hashes)}

    def _without_login(self, url: str) -> str:
        try:
            _ = urlsplit(url).port
        except ValueError:
            raise _BadLineError("That URL cannot be parsed. Percent-encode its password.") from None
        bare = url_logins.removed(url)
        if bare != url:
            self.asked["logins"].append(url)
        return bare


def subject(line: Line) -> str:
    """A line's place, as the start of a sentence."""
    return line["where"] + ("," if ", line " in line["where"] else "")


def _options(text: str) -> Iterator[tuple[str, str]]:
    """Each under its long name, with its value."""
    try:
        words = shlex.split(text.replace("\\", "\\\\"))
    except ValueError:
        raise _BadLineError("A quote is not closed.") from None
    while words:
        word = words.pop(0)
        option, _, value = (_SHORT[word[:2]], "", word[2:]) if word[:2] in _SHORT else word.partition("=")
        yield option, value or (words.pop(0) if words and not words[0].startswith("-") else "")


def _name_in(url: str) -> str | None:
    """The package that a bare URL names, in #egg= or in the name of its file."""
    egg = re.search(r"[#&]egg=([\w.-]+(?:\[[^\]]*\])?)", url)
    file = unquote(re.split("[?#]", url)[0].rpartition("/")[2])
    archive = re.match(r"([A-Za-z][\w.-]*?)-\d", file) if _ARCHIVE.search(file) else None
    return next((found[1] for found in (egg, archive) if found), None)
