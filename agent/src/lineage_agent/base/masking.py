"""The one rule for what a secret is, and how it is hidden. Time grows in step with the text.

Standard library only, and no other file of the agent: plugins/module_utils/host/masking.py is a link to this one.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote, quote_plus

MASK = "***"

_WORDS = (
    r"pass(?:word|wd|phrase)|pwd|secret|token|credentials?|authorization|basic[_.-]?auth|keyfile_dict"
    r"|(?:api|access|account|private|secret|service|fernet)[_.-]?key|auth_header|connection_string|dsn|webhook_url"
)
_SECRET_NAME = re.compile(_WORDS, re.IGNORECASE)
# token_count and password_changed_at speak of a secret, and hold none.
_SURELY_SECRET_NAME = re.compile(rf"(?:{_WORDS})$", re.IGNORECASE)

_USER = r"""[^\s/:"',;\[]*"""
# A password may hold a raw / or @, but host:8080/a@b is a port and a path.
_LOGIN = re.compile(rf"""(?:{_USER}:(?:[^\s/"@]*|(?!\d*[/?,])[^\s"@]*)@|{_USER}@)(?:[^\s/?"',;]*@)?""")
# In these, what stands before the @ is a container.
_AZURE = ("abfs", "abfss", "wasb", "wasbs")

# A quote that never closes takes the rest, so that no text is read twice.
_QUOTED = r"""'[^'\\]*(?:(?:\\.|'')[^'\\]*)*'?|"[^"\\]*(?:\\.[^"\\]*)*"?|\\["'][^\\]*(?:\\[^"'][^\\]*)*(?:\\["'])?"""
_BARE = r"""(?:(?:bearer|basic) )?(?:\{[^\s{}]*\}|[^\s&;"'=][^\s&;"']*)"""
_PAIR = re.compile(
    rf"""(?=[abcdfikpstw])(?:(?:{_WORDS})(?:\\?["'])?(?:[ \t]*(?:=>?|:)[ \t]*b?(?=\\?["'])|=|: )"""
    rf"""|(?:password|secret|credentials|access_key|identified by)[ \t]+(?=')|(?<=--)(?:password|token) (?!-))"""
    rf"(?P<value>{_QUOTED}|{_BARE})",
    re.IGNORECASE | re.DOTALL,
)
_PARAMETER = re.compile(rf"([?&;](?:[\w.-]{{0,64}}(?:{_WORDS}|signature)|sig)=)[^\s&;\"']+", re.IGNORECASE)

_CUT = re.compile(r"( ?(?:\.{3,}|…) ?)")
_SHORTEST_PIECE = 5
_SHORTEST_LINE = 16
# A password such as "postgres" or "shop_2" is in a name by chance. Any other was put there.
_COULD_BE_A_NAME = re.compile(r"[a-z_.-]+|[A-Z_]+|\w{1,19}|[a-z0-9_.-]{1,19}")

# Keys of an event whose values identify something, or come from a fixed list.
_NAME_KEY = re.compile(
    r"(?:.*_)?(?:ids?|name|type|date|version|state|class|class_path)|.*(?:Ids?|Uuid|Name|Time|Type|Version|URL)"
    r"|namespace|field|column|uri|subtype|_?producer|integration|dialect|operator|lifecycleStateChange|assertion"
    r"|data_interval_(?:start|end)|run_after|parent_group|fileloc|log_url|inlets|outlets"
)
# Keys of a facet below which the keys are the names of columns or tasks.
_KEYED_BY_NAME = {"fields", "columnMetrics", "tasks", "tasksState", "tasksDuration", "taskGroups", "taskTree"}
_FACETS = {"facets", "inputFacets", "outputFacets"}
# Keys below which users put what they like, so that "name" or "id" says nothing about the value.
_USER_DATA = {"conf", "params", "parameters", "op_args", "op_kwargs", "env", "extra", "properties"}


def is_secret_name(name: str) -> bool:
    """Whether an option, key or variable of this name may hold a secret."""
    return bool(_SECRET_NAME.search(name))


def mask_text(text: str, secrets: Iterable[str] = ()) -> str:
    """Hides the logins in URLs, pairs such as password=x, and `secrets`, even escaped or cut short."""
    return _Rule(secrets).text(text)


def mask_name(name: str) -> str:
    """A name as `mask_event` leaves it."""
    return _Rule(()).name(name)


def mask_event(event: dict[str, Any], secrets: Iterable[str] = (), words: Iterable[str] = ()) -> dict[str, Any]:
    """A copy with `mask_text` applied throughout, and without the values of secret keys, or of keys with `words`.

    Names stay whole, since a changed name is another node of the graph. They lose only a URL's login, the values of
    its secret parameters, and those of `secrets` that nobody would take for a name.
    """
    masked: dict[str, Any] = _Rule(secrets, words).node(event)
    return masked


def secrets_in(value: Any, secret: bool = False) -> Iterator[str]:
    """The secrets that parsed JSON gives away by their keys, or as a URL's password. With `secret`, all its texts."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from secrets_in(item, secret or bool(_SURELY_SECRET_NAME.search(str(key))))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from secrets_in(item, secret)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        if secret:
            yield str(value)
        logins = (_LOGIN.match(rest) for rest in str(value).split("://")[1:])
        yield from (login[0][:-1].partition(":")[2] for login in logins if login and ":" in login[0])


class _Rule:
    def __init__(self, secrets: Iterable[str], words: Iterable[str] = ()) -> None:
        self._words = [word for word in map(_normalized, words) if word and not is_secret_name(word)]
        given = {secret for secret in secrets if secret.strip("* \t\r\n")}
        self._anywhere = _spellings(given)
        self._in_names = _spellings(secret for secret in given if not _COULD_BE_A_NAME.fullmatch(secret))

    def text(self, text: str) -> str:
        text = _without(self._anywhere, text)
        if self._anywhere and ("..." in text or "…" in text):
            text = _without_pieces(self._anywhere, text)
        if "=" in text or ":" in text or " " in text:
            text = _without_parameters(_PAIR.sub(_masked_pair, _without_logins(text, in_name=False)))
        return text

    def name(self, name: str) -> str:
        return _without(self._in_names, _without_parameters(_without_logins(name, in_name=True)))

    def node(self, value: Any, key: str = "", depth: int = 0, *, free: bool = False) -> Any:
        """`depth` is 1 for a map of facets, 2 for a facet, and 0 outside of any."""
        if isinstance(value, str):
            return self.name(value) if not free and _is_name_key(key) else self.text(value)
        if isinstance(value, list):
            return [self.node(item, key, depth and depth + 1, free=free) for item in value]
        if not isinstance(value, dict):
            return value
        named = depth == 1 or (depth == 3 and key in _KEYED_BY_NAME)
        masked = {}
        for child, item in value.items():
            if not named and (_is_secret_key(child) or (depth > 1 and self._has_word(child, free))):
                item = _blanked(item, numbers=bool(_SURELY_SECRET_NAME.search(child)))
            else:
                below = depth + 1 if depth else int(child in _FACETS)
                item = self.node(
                    item, "name" if named else child, below, free=free or (not named and child in _USER_DATA)
                )
            masked[self.name(child)] = item
        return masked

    def _has_word(self, key: str, free: bool) -> bool:
        if not self._words or (not free and (_is_name_key(key) or key in _KEYED_BY_NAME)):
            return False
        key = _normalized(key)
        return any(word in key for word in self._words)


def _normalized(key: str) -> str:
    return re.sub(r"\W+", "_", key.strip().lower())


@lru_cache(maxsize=2048)
def _classified(key: str) -> tuple[bool, bool]:
    return is_secret_name(key), bool(_NAME_KEY.fullmatch(key))


def _is_secret_key(key: str) -> bool:
    return _classified(key)[0] if len(key) < 100 else is_secret_name(key)


def _is_name_key(key: str) -> bool:
    return len(key) < 100 and _classified(key)[1]


def _blanked(value: Any, numbers: bool) -> Any:
    if isinstance(value, dict):
        return {key: _blanked(item, numbers or bool(_SURELY_SECRET_NAME.search(key))) for key, item in value.items()}
    if isinstance(value, list):
        return [_blanked(item, numbers) for item in value]
    return MASK if (value and isinstance(value, str)) or (numbers and type(value) in (int, float)) else value


def _without_logins(text: str, in_name: bool) -> str:
    if "@" not in text:
        return text
    parts = text.split("://")
    for index in range(1, len(parts)):
        if login := _LOGIN.match(parts[index]):
            scheme = parts[index - 1][-5:].lower()
            # Without a password, a name keeps its user, unless that is how web servers take a token.
            if ":" in login[0] or (scheme.endswith(("http", "https")) if in_name else not scheme.endswith(_AZURE)):
                parts[index] = ("" if in_name else f"{MASK}@") + parts[index][login.end() :]
    return "://".join(parts)


def _without_parameters(text: str) -> str:
    return _PARAMETER.sub(rf"\1{MASK}", text) if "=" in text else text


def _masked_pair(pair: re.Match[str]) -> str:
    value = pair["value"]
    mark = value[: 2 if value.startswith(("\\'", '\\"')) else int(value[0] in "'\"")]
    return f"{pair[0][: -len(value)]}{mark}{MASK}{mark}"


def _spellings(secrets: Iterable[str]) -> list[str]:
    """Each secret as SQL, a shell, a URL, JSON and Python write it, and the lines of a long one. The longest first."""
    found: set[str] = set()
    for secret in secrets:
        raw = secret.encode(errors="replace")
        forms = {secret, secret.strip(), quote(raw), quote(raw, safe=""), quote_plus(raw), repr(raw)[2:-1]}
        forms |= {secret.replace("'", escaped) for escaped in ("''", "\\'", "'\"'\"'", "'\\''")}
        forms |= {secret.replace('"', '""'), secret.replace("\\", "\\\\").replace("'", "''")}
        forms |= {line for line in map(str.strip, secret.splitlines()) if len(line) >= _SHORTEST_LINE}
        # An error's message often quotes the statement once more.
        for form in forms:
            found |= {form, repr(form)[1:-1], repr(f'"{form}')[2:-1], json.dumps(form)[1:-1]}
            found.add(json.dumps(form, ensure_ascii=False)[1:-1])
    return sorted(found, key=lambda form: (-len(form), form))


def _without(spellings: list[str], text: str) -> str:
    for spelling in spellings:
        text = text.replace(spelling, MASK)
    return text


def _without_pieces(spellings: list[str], text: str) -> str:
    """Databases and drivers shorten what they quote, and mark the cut with dots."""
    parts = _CUT.split(text)
    for index in range(0, len(parts), 2):
        part, cut_before, cut_after = parts[index], index > 0, index < len(parts) - 1
        for spelling in spellings if len(part) >= _SHORTEST_PIECE else ():
            if cut_before and cut_after and part in spelling:
                part = MASK
            if cut_after and (length := _overlap(part, spelling)):
                part = part[:-length] + MASK
            if cut_before and (length := _overlap(spelling, part)):
                part = MASK + part[length:]
        parts[index] = part
    return "".join(parts)


def _overlap(left: str, right: str) -> int:
    """The length of the longest end of `left` with which `right` starts."""
    head = right[:_SHORTEST_PIECE]
    start = left.find(head, -len(right)) if len(head) == _SHORTEST_PIECE else -1
    while start >= 0 and not right.startswith(left[start:]):
        start = left.find(head, start + 1)
    return len(left) - start if start >= 0 else 0
