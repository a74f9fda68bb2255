#!/usr/bin/python

from __future__ import annotations

DOCUMENTATION = r"""
module: marquez_images
short_description: "Internal: get Marquez's images, and tell whether they upgrade its database"
description: An image that the engine has is not pulled again. One that is older than the database is refused.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.upload]
options:
  images: {description: Image names by C(server) or C(web) or C(db)., type: dict, required: true}
  source: {description: A C(docker save) archive on the controller., type: str}
  archive_id: {description: Set by the action., type: str}
  postgres_data: {description: A data folder that the image C(db) must be able to open., type: str}
  pull_advice: {description: What a failed pull says in place of the usual advice., type: str}
  version:
    description: Whether the server's image is compared with the one that last opened the database, or recorded as it.
    type: str
    choices: [compared, accepted]
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
ids: {description: The images' ids., returned: success, type: dict}
upgrade: {description: Whether another image last opened the database., returned: with O(version), type: bool}
"""

from typing import Any

from ansible_collections.lineage.stack.plugins.module_utils.host.container_images import provide
from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import marquez_version

ARGUMENTS = {
    **{name: {"type": "str"} for name in ("archive", "archive_id", "postgres_data", "pull_advice")},
    "images": {"type": "dict", "required": True},
    "version": {"type": "str", "choices": ["compared", "accepted"]},
}


def work(images: dict[str, str], version: str | None, check_mode: bool, **options: Any) -> dict[str, Any]:
    found = provide(images, check_mode=check_mode, **options)
    if version and "ids" in found:
        last = marquez_version.reconcile(images["server"], found["ids"]["server"], version == "accepted", check_mode)
        return found | last | {"changed": found["changed"] or last["changed"]}
    return found


if __name__ == "__main__":
    execute(ARGUMENTS, work)
