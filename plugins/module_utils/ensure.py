"""Reconciles all that a role declares in one call, since each Ansible task costs about half a second.

The host compiles each file that a call imports, so those that few calls need are imported where they are used.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .host import accounts, files, packages, services

Options = dict[str, Any]
Result = dict[str, Any]


def ensure(check_mode: bool, **given: Any) -> Result:
    wanted = _present(given)
    if "code" in wanted and not (check_mode or "archive" in wanted) and _stage(wanted, check_mode=True)["changed"]:
        return {"changed": False, "needs_archive": True}
    paths: list[str] = []
    parts = {}
    for name, part in _reconcile(wanted, paths, check_mode):
        parts[name] = part
        paths += part.get("paths", ())
    diffs = [part.pop("diff", None) or [] for part in parts.values()]
    return {
        **{name: parts[name] for name in ("environment", "code") if name in parts},
        "changed": any(part["changed"] for part in parts.values()),
        "paths": paths,
        "stale": parts.get("units", {}).get("stale", []),
        "diff": [one for diff in diffs for one in (diff if isinstance(diff, list) else [diff])],
        "warnings": [warning for part in parts.values() for warning in part.get("warnings", ())],
    }


def _reconcile(wanted: Options, paths: list[str], check_mode: bool) -> Iterator[tuple[str, Result]]:
    """``paths`` fills with what the stages so far have changed."""
    releases = _install(wanted, check_mode)
    yield from releases.items()
    yield "accounts", accounts.reconcile(wanted["groups"], wanted["users"], check_mode)
    if "code" in wanted:
        releases["code"] = _stage(wanted, check_mode)
        yield "code", releases["code"]
    links = [
        {"path": link, "state": "link", "target": releases[kind]["path"]}
        for kind in ("environment", "code")
        for link in wanted.get(kind, {}).get("switch", ())
    ]
    yield "files", files.reconcile(links + wanted["files"], check_mode)
    if "logins" in wanted:
        from .host import htpasswd

        yield "logins", htpasswd.with_admin(**wanted["logins"], check_mode=check_mode)
    if "trust" in wanted:
        from .host import system_trust

        yield "trust", system_trust.update(wanted["trust"], wanted["network"], check_mode)
    if "firewall" in wanted:
        from .host import marquez_firewall

        yield "firewall", marquez_firewall.reconcile(**{"login": None} | wanted["firewall"], check_mode=check_mode)
    if wanted["units"] or wanted["exclusive"]:
        options = {name: wanted[name] for name in ("units", "exclusive", "restart", "timeout")}
        drain = {name: wanted[name] for name in ("drain_timeout", "kill_tasks")}
        yield "units", services.reconcile(**options, **drain, pending=wanted["pending"] + paths, check_mode=check_mode)
    if "postgresql" in wanted:
        from .host import postgresql

        yield "postgresql", postgresql.reconcile(**{"container": None} | wanted["postgresql"], check_mode=check_mode)


def _install(wanted: Options, check_mode: bool) -> dict[str, Result]:
    """apt keeps one core busy, so the environment builds beside it, unless it needs those packages."""

    def apt() -> Result:
        return packages.install(wanted["packages"], wanted["mask"], wanted["network"], check_mode)

    if "environment" not in wanted:
        return {"packages": apt()} if wanted["packages"] else {}
    from concurrent.futures import ThreadPoolExecutor

    from .releases import python_release

    recipe = _without(wanted["environment"], "switch", "after_packages")
    with ThreadPoolExecutor() as pool:
        installed = pool.submit(apt)
        if wanted["environment"]["after_packages"]:
            installed.result()
        built = python_release.build(**recipe, network=wanted["network"], check_mode=check_mode)
        return {"packages": installed.result(), "environment": built}


def _stage(wanted: Options, check_mode: bool) -> Result:
    from .releases import folder_release

    code: Options = {"group": None} | _without(wanted["code"], "switch")
    return folder_release.stage(**code, archive=wanted.get("archive"), check_mode=check_mode)


def _without(options: Options, *names: str) -> Options:
    return {name: value for name, value in options.items() if name not in names}


def _present(value: Any) -> Any:
    """Ansible fills absent options with None."""
    if isinstance(value, dict):
        return {name: _present(item) for name, item in value.items() if item is not None}
    return [_present(item) for item in value] if isinstance(value, list) else value
