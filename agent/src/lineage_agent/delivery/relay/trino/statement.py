"""Names a job after its SQL, which is all that a query's START and its end have in common."""

import hashlib
import re
from itertools import takewhile

_TOKEN = re.compile(
    r"""(?xs) (?P<comment> --[^\r\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<string> '[^']*(?:''[^']*)*'? )
    | (?P<number> (?:\d|\.\d)(?:[eE][+-]\d|[\w.])* )
    | (?P<quoted> "[^"]*(?:""[^"]*)*"? | `[^`]*`? )
    | \w+ | [^\s;]"""
)
_LITERAL = "?"
_CONSTANTS = {"true", "false", "null"}
# What may stand before a literal as a part of it.
_PREFIXES = {"date", "time", "timestamp", "decimal", "double", "real", "uuid", "json", "-", "+"}
_OBJECT = r"(?:materialized view|table|view|schema|catalog|function|column)"
_TARGET = re.compile(
    r"(?:(insert|merge) into|(delete) from|(update|call|analyze)"
    rf"|(create|drop|alter|truncate|refresh|comment) (?:or replace |on )?({_OBJECT})(?: if(?: not)? exists)?) "
)
_NO_LINEAGE = {"commit", "deallocate", "deny", "grant", "prepare", "reset", "revoke", "rollback", "set", "start", "use"}
_QUERIES = {"with", "values", "table", "("}
_LONGEST_TARGET = 200


class Statement:
    """`words` are in lower case, without comments or quotes, and with a question mark for each literal."""

    def __init__(self, sql: str) -> None:
        tokens = [token for token in _TOKEN.finditer(sql) if not token["comment"]]
        # Clients send a statement with parameters in this form.
        if [token[0].lower() for token in tokens[:2]] == ["execute", "immediate"] and tokens[2:]:
            sql = tokens[2][0][1:-1].replace("''", "'")
            tokens = [token for token in _TOKEN.finditer(sql) if not token["comment"]]
        self.sql = sql
        self.words = _words(tokens)
        self.verb, self._target, self._rest = _head(self.words)

    @property
    def lists_columns(self) -> bool:
        return self._rest[:1] == ["("] and not {"select", *_QUERIES}.intersection(self._rest[1:2])

    @property
    def is_conditional(self) -> bool:
        return self.words[2:5] == ["if", "not", "exists"]

    @property
    def job_name(self) -> str | None:
        """None if the text does not tell which statement ran: a prepared one's name belongs to its session."""
        if self.verb == "execute":
            return None
        if self.verb in _NO_LINEAGE:
            return self.verb
        target = re.sub(r"[^\w.-]", "_", ".".join(self._target))[:_LONGEST_TARGET]
        # A table is made by one query at a time, so an edited query takes the place of the old one, and of its edges.
        alone = self.verb.startswith(("create_", "drop_", "truncate_", "refresh_")) and len(self._target) == 3
        if alone and target.split(".") == self._target:
            return f"{self.verb}.{target}"
        digest = hashlib.sha256(" ".join(self._shape()).encode(errors="replace")).hexdigest()[:8]
        return ".".join(filter(None, [self.verb, target, digest]))

    def _shape(self) -> list[str]:
        if self.verb == "insert" and "values" in self.words and not {"select", "table"}.intersection(self.words):
            return self.words[: self.words.index("values")]
        return self.words


def _words(tokens: list[re.Match[str]]) -> list[str]:
    """A list of literals, or of rows of them, reads like one, whatever its length."""
    words: list[str] = []
    for token in tokens:
        word = token[0].lower()
        if token["string"] or token["number"] or word in _CONSTANTS or word == _LITERAL:
            word = _LITERAL
            while words and words[-1] in _PREFIXES:
                words.pop()
        elif token["quoted"]:
            word = word[1:-1] if word[1:-1].isidentifier() else word
        words.append(word)
        if words[-3:] == [_LITERAL, ",", _LITERAL]:
            del words[-2:]
        elif words[-7:] == ["(", _LITERAL, ")", ",", "(", _LITERAL, ")"]:
            del words[-4:]
    return words


def _head(words: list[str]) -> tuple[str, list[str], list[str]]:
    """The verb, the parts of the name that it acts on, and what follows."""
    found = _TARGET.match(" ".join(words[:10]))
    if not found:
        first = words[0] if words else ""
        return "select" if first in _QUERIES else first if first.isalpha() else "query", [], words[1:]
    rest = words[found[0].count(" ") :]
    dots = len(list(takewhile(".".__eq__, rest[1::2])))
    verb = "_".join(filter(None, found.groups())).replace(" ", "_")
    return verb, [part.strip('"') for part in rest[: 2 * dots + 1 : 2]], rest[2 * dots + 1 :]
