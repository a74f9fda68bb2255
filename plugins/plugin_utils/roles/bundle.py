"""What a bundle must hold for hosts without internet, and whether the one at hand does."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

from ...module_utils.host import paths
from ...module_utils.releases import bundle_layout as layout
from ...module_utils.releases import lock_text
from ...module_utils.releases.recipe import Recipe
from .. import registry
from ..inventory.hosts import Host
from ..model.role import Document, Needs, Role
from . import marquez

_REMAKE = "Run bundle.yml with this inventory on a machine that has internet."


class Settings(TypedDict):
    source: str
    destination: str
    files: dict[str, int]
    systems: list[str]


class Order(TypedDict):
    path: str
    architecture: str
    environments: dict[str, Document]
    images: list[str]
    systems: list[str]
    network: dict[str, str]


def applies(host: Host) -> bool:
    return bool(host["stack_bundle"])


def needs(host: Host) -> Needs:
    return Needs(disk_mb={str(paths.WHEELS): 300})


def settings(host: Host) -> Settings | None:
    if not applies(host):
        host.fault("stack_bundle is not set. Name the bundle's folder.")
        return None
    folder = Path(host["stack_bundle"])
    manifest = layout.read(folder)
    if not manifest:
        host.fault(f"stack_bundle names {folder}, which holds no bundle. {_REMAKE}")
        return None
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
    return {"source": source, "destination": str(paths.WHEELS), "files": files, "systems": manifest["systems"]}


def locks(host: Host, recipes: Mapping[str, Recipe], python: str) -> dict[str, str]:
    """A host without an index resolves nothing: it installs what was resolved as the bundle was made."""
    held, found = layout.read(Path(host["stack_bundle"])).get("locks", {}), {}
    for name, recipe in recipes.items():
        found[name] = held.get(layout.key({"recipe": recipe}), {}).get(python, "")
        if not found[name]:
            host.fault(
                f"stack_bundle has no lock for {name}'s requirements. It cannot have one for a file in git: "
                f"give airflow_requirements the absolute path of a checkout on the controller. {_REMAKE}"
            )
    return found


def on_its_lock(host: Host, recipe: Recipe) -> Recipe:
    """Starting from what the hosts run, if the bundle has a lock for this recipe."""
    held = layout.read(Path(host["stack_bundle"])).get("locks", {}).get(layout.key({"recipe": recipe}))
    return recipe | {"base": lock_text.merge(held)} if held else recipe


def platform_problems(host: Host, machine: str) -> list[str]:
    made_for = layout.read(Path(host["stack_bundle"])).get("architecture") if applies(host) else None
    if made_for in (None, machine):
        return []
    return [f"stack_bundle was made for {made_for}, and this host is {machine}. Set bundle_architecture. {_REMAKE}"]


def orders(controller: Host) -> dict[str, Order]:
    """What to download, for each folder that the inventory's hosts name."""
    stack = controller.stack
    found: dict[str, Order] = {}
    for host in filter(applies, stack.members()):
        index, path, architecture = host["stack_package_index"], host["stack_bundle"], host["bundle_architecture"]
        empty = Order(path=path, architecture=architecture, environments={}, images=[], systems=[], network={})
        order = found.setdefault(path, empty)
        if order["architecture"] != architecture:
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


def _environments(host: Host) -> dict[str, tuple[str, Document]]:
    found: dict[str, tuple[str, Document]] = {}
    for name, role in registry.applying(host).items():
        for given in role.environments(host):
            environment: Document = {"requirements": "\n".join(given.get("packages", ()))}
            if "recipe" in given:
                environment = {"recipe": given["recipe"]}
            elif "lock_file" in given:
                environment = {"requirements": host.read(f"The lock of the role {name}", given["lock_file"])}
            found[layout.key(environment)] = (name, environment)
    return found


def _images(host: Host) -> list[str]:
    if not marquez.applies(host) or host["marquez_image_archive"]:
        return []
    return list(marquez.settings(host)["images"].values())


ROLE = Role(applies, settings, needs)
