"""The tracer's use of sqlglot's tokenizer and parser. Only this module and `grammar` touch their internals."""

import math
import time
from collections.abc import Iterator
from typing import Any

from sqlglot import Token, TokenType, exp
from sqlglot.errors import ParseError

from lineage_agent.tracing.sql.dialects import Rules
from lineage_agent.tracing.sql.grammar import classes_for
from lineage_agent.tracing.sql.model import Name

_OPENING = (TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE)
_CLOSING = (TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE)
_NO_WORDS = {TokenType.IDENTIFIER, *(kind for kind in TokenType if kind.name.endswith("STRING"))}
# A name of three parts with dashes, as BigQuery has them, takes many tokens.
_TOKENS_OF_A_NAME = 40


class TimeIsUp(Exception):
    pass


class Deadline:
    def __init__(self, seconds: float | None = None) -> None:
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise TimeIsUp


def function_name(node: exp.Expr) -> str:
    """In lower case, as it was written."""
    return str(node.name.lower() if isinstance(node, exp.Anonymous) else node.meta_get("called") or "")


class Reader:
    """A statement's tokens, read from the left. What does not fit raises one of sqlglot's errors."""

    def __init__(self, text: str, rules: Rules, deadline: Deadline, tokens: list[Token] | None = None) -> None:
        self.text, self.rules, self._deadline = text, rules, deadline
        self._tokens = classes_for(rules)[0](rules.dialect).tokenize(text) if tokens is None else tokens
        self.words = ["" if token.token_type in _NO_WORDS else token.text.upper() for token in self._tokens]
        self.position = 0

    def __bool__(self) -> bool:
        return self.position < len(self._tokens)

    @property
    def word(self) -> str:
        return self.words[self.position] if self else ""

    def other(self, text: str) -> "Reader":
        return Reader(text, self.rules, self._deadline)

    def take(self, *phrases: str) -> str:
        """Moves past the first of the phrases that comes next, and gives it."""
        for phrase in phrases:
            # Some tokens, such as PRIMARY KEY, have two words.
            for length in range(1, phrase.count(" ") + 2) if phrase.startswith(self.word or "\0") else ():
                if " ".join(self.words[self.position : self.position + length]) == phrase:
                    self.position += length
                    return phrase
        return ""

    def has(self, phrase: str) -> bool:
        return f" {phrase} " in f" {' '.join(self.words[self.position :])} "

    def cut(self, *phrases: str) -> str:
        """Drops the first of the phrases that the statement ends with, and gives it."""
        for phrase in phrases:
            words = phrase.split()
            if self.words[-len(words) :] == words:
                del self.words[-len(words) :], self._tokens[-len(words) :]
                return phrase
        return ""

    def respell(self, kind: TokenType) -> None:
        self._tokens[self.position].token_type = kind

    def until(self, *words: str) -> "Reader":
        """What comes before the first of the words that is outside all brackets, or all that is left."""
        start, depth = self.position, 0
        angles = self.rules.name in ("bigquery", "spark", "databricks", "hive")
        inside_type = 0
        while self and (depth or inside_type or self.word not in words):
            kind = self._tokens[self.position].token_type
            depth += (kind in _OPENING) - (kind in _CLOSING)
            if angles and self.word == "<" and self.words[self.position - 1] in ("STRUCT", "ARRAY", "MAP"):
                inside_type += 1
            elif inside_type and self.word == ">":
                inside_type -= 1
            self.position += 1
        return Reader(self.text, self.rules, self._deadline, self._tokens[start : self.position])

    def items(self) -> Iterator["Reader"]:
        """The rest, cut at its commas."""
        while self:
            yield self.until(",")
            self.take(",")

    def bracketed(self) -> "Reader":
        if not self.take("("):
            raise ParseError("no bracket")
        inside = self.until(")")
        if not self.take(")"):
            raise ParseError("no bracket")
        return inside

    def rest(self) -> str:
        return self.text[self._tokens[self.position].start : self._tokens[-1].end + 1] if self else ""

    def identifier(self, strings: bool = False) -> str:
        """With `strings`, a string counts as a quoted name."""
        if not self or not (strings or self.word.replace("$", "_").isidentifier() or self._is(TokenType.IDENTIFIER)):
            raise ParseError("no name")
        found = exp.Identifier(this=self._tokens[self.position].text, quoted=not self.word)
        self.position += 1
        return self.rules.spell(found)

    def string(self) -> str | None:
        return self._tokens[self.position].text if self and not self.word else None

    def name(self) -> Name:
        parser = self._parser(self._tokens[self.position : self.position + _TOKENS_OF_A_NAME])
        if not (name := self.rules.table_name(parser._parse_table_parts(schema=True))):
            raise ParseError("no name")
        self.position += parser._index
        return name

    def tree(self) -> exp.Expr:
        """All that is left, as a statement or an expression."""
        parser = self._parser(self._tokens[self.position :])
        found = parser._parse_statement()
        if not isinstance(found, exp.Expr) or parser._curr:
            raise ParseError("text is left")
        return found

    def _is(self, kind: TokenType) -> bool:
        return self._tokens[self.position].token_type == kind

    def _parser(self, tokens: list[Token]) -> Any:
        parser = classes_for(self.rules)[1](dialect=self.rules.dialect)
        parser.check_time, parser.sql, parser._chunks = self._deadline.check, self.text, [tokens]
        parser._advance_chunk()
        return parser
