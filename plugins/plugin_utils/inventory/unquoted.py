"""Scalars that YAML reads as something other than text, with the text that was typed."""

from __future__ import annotations

import datetime
import json
from typing import Any

import yaml


class Unquoted(str):
    """The text, such as 0123 or NO. ``value`` is what YAML made of it.

    Without ``exact`` the text was not found, and this is only the value written out.
    """

    value: Any
    exact: bool

    def __new__(cls, text: str, value: Any = None, exact: bool = True) -> Unquoted:
        self = super().__new__(cls, text)
        self.value, self.exact = value, exact
        return self

    @property
    def is_plain(self) -> bool:
        """Whether JSON writes the value as it was typed. True and TRUE are as good as true."""
        return self.lower() == json.dumps(self.value, default=str) or (self.value is None and self == "~")


def parsed(value: Any) -> Any:
    """As YAML reads it."""
    return _replaced(value, lambda scalar: scalar.value)


def typed(value: Any) -> Any:
    """As it was typed, in plain strings."""
    return _replaced(value, str)


def _replaced(value: Any, replace: Any) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(item, replace) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_replaced(item, replace) for item in value]
    return replace(value) if isinstance(value, Unquoted) else value


def may_have_changed(value: Any) -> bool:
    """Whether it is a number whose text is not known: 1.1 may have been 1.10."""
    return isinstance(value, float) or (isinstance(value, Unquoted) and not value.exact)


class _Loader(yaml.SafeLoader):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        value = super().construct_object(node, deep)
        if isinstance(value, int | float | datetime.date):
            return Unquoted(node.value, value)
        return value


def load(text: str) -> Any:
    return yaml.load(text, _Loader)
