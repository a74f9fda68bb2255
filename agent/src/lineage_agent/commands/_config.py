"""The settings file of a command that a timer runs. With it, a run by hand does what the timer does."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from lineage_agent.errors import AgentError

T = TypeVar("T")


def add_config_option(parser: argparse.ArgumentParser, name: str) -> None:
    default = Path(f"/etc/lineage-stack/{name}.json")
    parser.add_argument("--config", type=Path, default=default, metavar="FILE", help=f"(default: {default})")


def read_config(path: Path, shape: Callable[..., T]) -> T:
    try:
        return shape(**json.loads(path.read_bytes()))
    except FileNotFoundError:
        raise AgentError(f"{path} is missing. site.yml writes it on the hosts that have this job.") from None
    except PermissionError:
        raise AgentError(f"Cannot read {path}. Run this as root.") from None
    except (ValueError, TypeError) as error:
        raise AgentError(f"{path} is damaged: {error}. Run site.yml to write it again.") from None
