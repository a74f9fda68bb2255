"""Remembers which image last opened Marquez's database, since Marquez migrates it as it starts."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from ..host import files, paths
from ..host.task import TaskError

_PUBLISHED = re.compile(r"(.*/|)(marquezproject|ilum)/marquez(?:-web)?(?::([^@]*))?(?:@.*)?")
# The official version that opens the database of each of the fork's. These add only indexes and an extension.
_OPENED_BY = {"0.53.0": "0.51.1", "0.53.1": "0.51.1"}


class Published(NamedTuple):
    registry: str
    publisher: str
    tag: str | None


def published(image: str) -> Published | None:
    """An image of Marquez's own project or of its fork, also in a mirror."""
    found = _PUBLISHED.fullmatch(image)
    return Published(*found.groups()) if found else None


def reconcile(
    image: str, image_id: str, accept: bool, check_mode: bool, record: Path = paths.MARQUEZ_IMAGE
) -> dict[str, Any]:
    wanted = {"name": image, "id": image_id}
    last = files.read_json(record)
    # In check mode, an image that is not pulled yet has no id.
    differs = last is not None and (last["id"] != image_id if image_id else last["name"] != image)
    if last and differs and is_older(image, last["name"]):
        raise TaskError(
            f"marquez_image is {image}, but the database belongs to {last['name']}, and an older Marquez may not open "
            f"it. Set marquez_image: {last['name']} again, or run rollback.yml -e rollback_component=marquez to "
            "return to the dump from before the upgrade."
        )
    changed = last != wanted and (accept or not differs)
    if changed and not check_mode:
        files.write(record, json.dumps(wanted), 0o644)
    return {"changed": changed, "upgrade": differs}


def is_older(image: str, other: str) -> bool:
    """Tags that are no versions, such as latest, have no order."""
    ours, theirs = published(image), published(other)
    if theirs and theirs.publisher == "ilum" and not (ours and ours.publisher == "ilum"):
        other = f"marquez:{_OPENED_BY.get(theirs.tag or '', theirs.tag)}"
    first, second = _numbers(image), _numbers(other)
    shared = min(len(first), len(second))
    return first[:shared] < second[:shared]


def _numbers(image: str) -> list[int]:
    tag = image.partition("@")[0].rpartition("/")[2].partition(":")[2]
    version = re.match(r"v?(\d+(?:\.\d+)+)", tag)
    return [int(number) for number in version[1].split(".")] if version else []
