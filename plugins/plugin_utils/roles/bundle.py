"""What a bundle must hold for hosts without internet, and whether the one at hand does.

A role that installs Python packages says which through ``environments(host)`` in its module: a list of mappings with
``lock_file``, which may be None, and ``packages``.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ...module_utils.releases import bundle_layout as layout
from .. import registry
from ..inventory.hosts import Host
from ..registry import Needs
from .airflow import release

_REMAKE = "Run bundle.yml with this inventory on a machine that has internet."


def applies(host: Host) -> bool:
    return bool(host["stack_bundle"])


def needs(host: Host) -> Needs:
    return Needs(disk_mb={layout.ON_HOST: 300})


def settings(host: Host) -> dict[str, Any]:
    if not applies(host):
        host.fault("stack_bundle is not set. Name the bundle's folder.")
        return {}
    folder = Path(host["stack_bundle"])
    manifest = layout.read(folder)
    if not manifest:
        host.fault(f"stack_bundle names {folder}, which holds no bundle. {_REMAKE}")
        return {}
    files: dict[str, int] = {}
    for key, (role, _) in _environments(host).items():
        if key not in manifest["environments"]:
            host.fault(f"stack_bundle was made for other versions or packages than the role {role} needs. {_REMAKE}")
        files |= manifest["environments"].get(key, {})
    if lacking := sorted(set(_images(host)) - set(manifest["images"])):
        host.fault(f"stack_bundle lacks the image {lacking[0]}. {_REMAKE}")
    wanted = {f"{layout.WHEELS}/{name}": size for name, size in files.items()}
    if broken := layout.damaged(folder, wanted | (manifest["archive"] if _images(host) else {})):
        host.fault(f"stack_bundle names {folder}, whose {broken[0]} is missing or cut short. Copy the bundle again.")
    source = str(folder / layout.WHEELS)
    return {"source": source, "destination": layout.ON_HOST, "files": files, "systems": manifest["systems"]}


def platform_problems(host: Host, machine: str) -> list[str]:
    made_for = layout.read(Path(host["stack_bundle"])).get("architecture") if applies(host) else None
    if made_for in (None, machine):
        return []
    return [f"stack_bundle was made for {made_for}, and this host is {machine}. Set bundle_architecture. {_REMAKE}"]


def image_archive(host: Host) -> str | None:
    path = Path(host["stack_bundle"] or "", layout.IMAGES)
    return str(path) if applies(host) and path.is_file() else None


def orders(controller: Host) -> dict[str, dict[str, Any]]:
    """What to download, for each folder that the inventory's hosts name."""
    stack = controller.stack
    found: dict[str, dict[str, Any]] = {}
    for host in filter(applies, map(stack.host, stack.topology.members)):
        index = host["stack_package_index"]
        empty = {"path": host["stack_bundle"], "architecture": host["bundle_architecture"], "environments": {}}
        order = found.setdefault(host["stack_bundle"], empty | {"images": [], "systems": []})
        if order["architecture"] != host["bundle_architecture"]:
            host.fault("bundle_architecture differs between hosts. Give each processor a stack_bundle of its own.")
        if not host["bundle_systems"]:
            host.fault("bundle_systems is empty. Name the hosts' systems, such as debian-12.")
        order["environments"] |= {key: environment for key, (_, environment) in _environments(host).items()}
        order["images"] = sorted({*order["images"], *_images(host)})
        order["systems"] = sorted({*order["systems"], *host["bundle_systems"]})
        order["network"] = {"UV_DEFAULT_INDEX": index} if index else {}
    if not found:
        stack.fault("No host of the stack has stack_bundle. Set it to the folder to make, and check the path after -i.")
    return found


def _environments(host: Host) -> dict[str, tuple[str, dict[str, Any]]]:
    roles = {name: module for name, module in registry.roles().items() if module.applies(host)}
    locked = {"lineage_agent": registry.role("lineage_agent"), "airflow": release}
    wanted = [(name, module.settings(host)) for name, module in locked.items() if name in roles]
    for name, module in roles.items():
        if hasattr(module, "environments"):
            wanted += [(name, environment) for environment in module.environments(host)]
    found = {}
    for role, given in wanted:
        lock = host.read(f"The lock of the role {role}", given["lock_file"]) if given["lock_file"] else ""
        packages = given.get("packages", [])
        found[layout.key(lock, packages)] = (role, {"lock": lock, "packages": packages})
    return found


def _images(host: Host) -> list[str]:
    marquez = registry.role("marquez")
    if not marquez.applies(host) or host["marquez_image_archive"]:
        return []
    return list(marquez.settings(host)["images"].values())
