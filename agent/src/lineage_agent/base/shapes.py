"""Checks settings that come from a JSON file or from a caller's code. No message quotes a text: it may be a secret."""

import dataclasses
import json
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar

from lineage_agent.errors import AgentError

T = TypeVar("T")
StrPath = str | os.PathLike[str]


class ConfigError(AgentError, ValueError):
    """A setting is wrong. The message names it."""


def read_json(path: StrPath) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not JSON: {error}.") from None


def read_config(path: Path, shape: Callable[..., T]) -> T:
    try:
        return shape(**json.loads(path.read_bytes()))
    except FileNotFoundError:
        raise AgentError(f"{path} is missing. site.yml writes it on the hosts that need it.") from None
    except PermissionError:
        raise AgentError(f"Cannot read {path}. Run this as root.") from None
    except (ValueError, TypeError) as error:
        raise AgentError(f"{path} is damaged: {error}. Run site.yml to write it again.") from None


def read_secret(path: StrPath) -> str:
    try:
        secret = Path(path).read_text(encoding="utf-8").rstrip("\r\n")
    except OSError as error:
        raise AgentError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        secret = ""
    if not secret or not secret.isprintable():
        raise AgentError(f"{path} must hold one line of text.")
    return secret


def need_keys(data: Any, where: str, allowed: Collection[str], required: Collection[str] = ()) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise ConfigError(f"{where} must be a JSON object.")
    for key in data:
        if key not in allowed:
            raise ConfigError(f"{where} has the unknown key {key!r}. Its keys are {', '.join(sorted(allowed))}.")
    for key in required:
        if key not in data:
            raise ConfigError(f"{where} lacks the key {key!r}.")
    return dict(data)


def build(shape: type[T], data: Any, where: str) -> T:
    """A dataclass from a JSON object. The class checks its own values."""
    fields = dataclasses.fields(shape)  # type: ignore[arg-type]
    required = [field.name for field in fields if field.default is dataclasses.MISSING]
    values = need_keys(data, where, [field.name for field in fields], required)
    try:
        return shape(**values)
    except ConfigError as error:
        raise ConfigError(f"{where}: {error}") from None


def beside(config: StrPath, data: Any, *keys: str) -> Any:
    """The object, with the relative paths under those keys starting at the file's folder."""
    if not isinstance(data, dict):
        return data
    paths = {key: data[key] for key in keys if data.get(key) is not None}
    for key, path in paths.items():
        need_path(key, path)
    return data | {key: str(Path(config).absolute().parent / path) for key, path in paths.items()}


def need_text(name: str, value: object, *, optional: bool = False) -> None:
    if not (optional and value is None) and not (isinstance(value, str) and value and "\0" not in value):
        raise ConfigError(f"{name} must be text, not empty and without NUL.")


def need_path(name: str, value: object) -> None:
    need_text(name, os.fspath(value) if isinstance(value, os.PathLike) else value, optional=True)
    if "://" in str(value):
        raise ConfigError(f"{name} must be a file's path, not a URL.")


def need_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ConfigError(f"{name} must be one of {', '.join(choices)}.")


def need_flag(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise ConfigError(f"{name} must be true or false.")


def need_number(name: str, value: object, low: float, high: float, *, whole: bool = False) -> None:
    if isinstance(value, bool) or not isinstance(value, int if whole else (int, float)) or not low <= value <= high:
        raise ConfigError(f"{name} must be a {'whole ' if whole else ''}number from {low:,} to {high:,}.")
