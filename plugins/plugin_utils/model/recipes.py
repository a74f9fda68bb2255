"""Writes the recipe of a Python environment, from a lock and from what the user asks for."""

from collections.abc import Collection, Iterable
from pathlib import Path

from packaging.requirements import Requirement

from ...module_utils.releases import lock_text, url_logins
from ...module_utils.releases.recipe import Asked, Line, Recipe


def shipped(name: str, lock: Path, asked: Asked, fixed: Iterable[Line] = (), tested: Collection[str] = ()) -> Recipe:
    """From a shipped lock and the .in file beside it, whose ranges hold. Its == holds only for the ``tested``."""
    lines = (
        line.partition("#")[0].strip() for line in lock.with_suffix(".in").read_text(encoding="utf-8").splitlines()
    )
    own = [Requirement(line) for line in lines if line]
    held = [each for each in own if each.specifier and (each.name in tested or "==" not in str(each.specifier))]
    return {
        "name": name,
        "base": lock.read_text(encoding="utf-8"),
        "own": [each.name + (f"[{','.join(sorted(each.extras))}]" if each.extras else "") for each in own],
        "held": [limit(each.name, str(each.specifier), "what this collection is tested with") for each in held],
        "fixed": list(fixed),
        "asked": asked,
    }


def on_lock(recipe: Recipe, lock: str, tested: Collection[str] = ()) -> Recipe:
    """With the user's lock in place of the shipped one. Of one that another tool wrote, every package stays."""
    if lock_text.header(lock):
        return recipe | {"base": lock}
    logins = [url for url in url_logins.URL.findall(lock) if url_logins.bare(url) != url]
    lock, own, held = url_logins.removed(lock), [], []
    for name, version, text in lock_text.entries(lock):
        pin = text.splitlines()[0].partition(" --hash")[0].partition(" #")[0].rstrip(" \\")
        own.append(pin if "://" in version else pin.replace(f"=={version}", "", 1))
        held += [limit(name, f"=={version}", "the lock file")] if name in tested else []
    asked = recipe["asked"].copy()
    asked["options"] = [*asked["options"], *lock_text.options(lock)]
    asked["logins"] = [*asked["logins"], *logins]
    return recipe | {"base": lock, "own": own, "held": held, "asked": asked}


def limit(name: str, specifier: str, where: str) -> Line:
    return {"text": name + specifier, "name": name, "where": where, "hashes": []}
