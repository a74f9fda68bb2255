"""Which archives stay in a folder: those of the newest days, as far as there is room."""

import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

STAMP = "%Y%m%dT%H%M%SZ"


def time_of(name: str, component: str, environment: str) -> datetime | None:
    """None for any name but that of a regular archive of this component and environment."""
    found = re.fullmatch(rf"{component}-{re.escape(environment)}-([0-9]{{8}}T[0-9]{{6}}Z)\.tar(\.age)?", name)
    try:
        return datetime.strptime(found[1], STAMP).replace(tzinfo=UTC) if found else None
    except ValueError:
        return None


def thin(newest: Path, component: str, environment: str, days: int, max_mb: int | None) -> None:
    """``newest`` was just written, and stays whatever the clock said."""
    times = {path: at for path in newest.parent.iterdir() if (at := time_of(path.name, component, environment))}
    kept_days = sorted({at.date() for at in times.values()})[-days:]
    kept = sorted(path for path, at in times.items() if at.date() in kept_days or path == newest)
    for path in times.keys() - kept:
        path.unlink()
    sizes = {path: path.stat().st_size for path in kept}
    limit = max_mb * 2**20 if max_mb else (shutil.disk_usage(newest.parent).free + sum(sizes.values())) // 3
    while len(kept) > 1 and sum(sizes[path] for path in kept) > limit:
        # The oldest is the only cure for damage that was noticed late, so the one that leaves the least gap goes.
        gaps = {
            path: times[after] - times[before] for before, path, after in zip(kept, kept[1:], kept[2:], strict=False)
        }
        gaps.pop(newest, None)
        spare = min(gaps, key=gaps.__getitem__) if gaps else next(path for path in kept if path != newest)
        spare.unlink()
        kept.remove(spare)
