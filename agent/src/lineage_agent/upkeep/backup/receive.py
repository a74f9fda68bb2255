"""Stores another host's archive. The sender can add to its folder, but can neither read nor replace what is there."""

import os
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO

from lineage_agent.base.files import locked, publish
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup import archive, retention
from lineage_agent.upkeep.backup.job import workspace

# With any date allowed, a sender could push every good copy out at once.
_CLOCK_TOLERANCE = timedelta(days=1)


def receive(offer: str, source: IO[bytes], folder: Path, environment: str, days: int, max_mb: int | None) -> Path:
    """``offer`` is the name, the size and the SHA-256 of what ``source`` brings."""
    words = re.fullmatch(r"((airflow|marquez)-[\w.-]+\.tar\.age) (\d{1,15}) ([0-9a-f]{64})", offer, re.ASCII)
    taken = retention.time_of(words[1], words[2], environment) if words else None
    if not words or not taken:
        raise AgentError(f"This key only adds encrypted archives of the environment {environment}, and that is none.")
    path, size = folder / words[1], int(words[3])
    if abs(datetime.now(UTC) - taken) > _CLOCK_TOLERANCE:
        raise AgentError(f"{path.name} is dated more than a day from now. Check the clocks of both hosts.")
    with locked(folder), workspace(folder / ".incoming") as work:
        if os.path.lexists(path):
            raise AgentError(f"{path} exists, and a copy is never replaced.")
        if size > (free := shutil.disk_usage(folder).free) // 2:
            raise AgentError(f"{path.name} has {size >> 20} MB, over half of the {free >> 20} MB free in {folder}.")
        partial = work / path.name
        with partial.open("wb") as file:
            while chunk := source.read(min(2**20, size - file.tell())):
                file.write(chunk)
        if source.read(1) or archive.checksum(partial) != words[4]:
            raise AgentError(f"{path.name} did not arrive whole: its checksum differs.")
        if not archive.is_encrypted(partial):
            raise AgentError(f"{path.name} is not encrypted with age.")
        publish(partial, path)
        retention.thin(path, words[2], environment, days, max_mb)
    return path
