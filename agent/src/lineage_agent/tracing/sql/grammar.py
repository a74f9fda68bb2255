"""Amends sqlglot's parser. It is made for translating, so it renames functions and turns some arguments to words."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from sqlglot import TokenType, exp

from lineage_agent.tracing.sql.dialects import Rules

# Its warnings quote the statement, with any secret in it.
logging.getLogger("sqlglot").disabled = True


@cache
def classes_for(rules: Rules) -> tuple[Any, Any]:
    """The tokenizer's and the parser's."""
    base: Any = rules.dialect.parser_class
    special = {"ARRAY", "COLUMNS", *base.FUNCTION_PARSERS}

    class Parser(base):  # type: ignore[misc]
        check_time: Callable[[], None]

        def _parse_unary(self) -> Any:
            self.check_time()
            return super()._parse_unary()

        def _parse_table(self, *arguments: Any, **options: Any) -> Any:
            self.check_time()
            if self._prev.token_type == TokenType.USING:
                # MERGE's source may be a join.
                options["joins"] = True
            return super()._parse_table(*arguments, **options)

        def _parse_string_as_identifier(self) -> Any:
            if found := super()._parse_string_as_identifier():
                found.meta["text"] = True
            return found

        def _parse_function_call(self, *arguments: Any, **options: Any) -> Any:
            token = self._curr
            if found := super()._parse_function_call(*arguments, **options):
                found.meta["called"] = token.text if token.token_type == TokenType.IDENTIFIER else token.text.lower()
            return found

    class Literal(Parser):
        """Where every argument of a function is an expression."""

        FUNCTIONS: Any = {name: base.FUNCTIONS[name] for name in special & base.FUNCTIONS.keys()}  # noqa: RUF012

        def _parse_types(self, *arguments: Any, **options: Any) -> Any:
            # Trying a type first doubles the time with each level of ARRAY[ARRAY[...]].
            if (self._curr.token_type, self._next.token_type) == (TokenType.ARRAY, TokenType.L_BRACKET):
                return None
            return super()._parse_types(*arguments, **options)

    class Postgres(Literal):
        LAMBDAS: Any = {TokenType.FARROW: base.LAMBDAS.get(TokenType.FARROW)}  # noqa: RUF012

        def _parse_field_def(self) -> Any:
            """INSERT's list may name a column's member or element."""
            found = super()._parse_field_def()
            while isinstance(found, exp.Identifier) and self._match_set((TokenType.DOT, TokenType.L_BRACKET)):
                self._parse_id_var() if self._prev.token_type == TokenType.DOT else self._parse_bracket_key_value()
                self._match(TokenType.R_BRACKET)
            return found

        def _parse_using_identifiers(self) -> Any:
            found = super()._parse_using_identifiers()
            if self._match(TokenType.ALIAS):
                found[0].meta["alias"] = self._parse_id_var()
            return found

        def _parse_escape(self, this: Any) -> Any:
            if not self._match(TokenType.ESCAPE):
                return this
            return exp.Escape(this=this, expression=self._parse_bitwise())

        def _parse_alias(self, this: Any, explicit: bool = False) -> Any:
            """After AS, any word is a name."""
            if self._curr.token_type == TokenType.ALIAS and self._next.token_type in (TokenType.SELECT, TokenType.FROM):
                self._next.token_type = TokenType.VAR
            return super()._parse_alias(this, explicit)

    tokenizer = type("Tokenizer", (rules.dialect.tokenizer_class,), {"COMMANDS": set()})
    return tokenizer, {"postgres": Postgres, "duckdb": Literal}.get(rules.name, Parser)
