"""Finds the paths that something still refers to."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def link_targets(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        paths = (os.path.join(parent, name) for name in (*folders, *files))
        yield from (os.path.realpath(path) for path in paths if os.path.islink(path))


def sources(code: Path) -> Iterator[str]:
    """The folders on this host from which a code release was copied, and those that it links to."""
    with suppress(FileNotFoundError):
        manifest = json.loads((code / ".manifest.json").read_bytes())
        yield from (os.path.realpath(source) for source in manifest.values() if source.startswith("/"))


def of_processes() -> Iterator[str]:
    """Text that holds the paths in use. Python keeps no source file open, so arguments and variables count too."""
    for process in Path("/proc").glob("[0-9]*"):
        for name in ("cmdline", "environ", "maps"):
            with suppress(OSError):
                yield os.fsdecode((process / name).read_bytes())
        links = [process / "cwd", process / "exe"]
        with suppress(OSError):
            links += (process / "fd").iterdir()
        for link in links:
            with suppress(OSError):
                yield os.readlink(link)
