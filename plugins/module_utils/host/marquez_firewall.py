"""Decides by account who on Marquez's host may connect to it. Marquez itself has no login."""

from __future__ import annotations

import os
import pwd
from collections.abc import Iterable
from typing import Any

from . import files, paths, systemd
from .task import run

RULES = paths.MARQUEZ_CONFIG / "firewall.rules"
_CHAINS = ("MARQUEZ", "MARQUEZ-USERS")
_JUMP = "OUTPUT -m conntrack --ctstate NEW -j MARQUEZ"
# From 1000, without systemd's dynamic users and nobody. Directories such as LDAP give people very high numbers.
_PEOPLE = ((1000, 61183), (65520, 65533), (65536, 4294967294))


def reconcile(
    ports: list[int],
    allowed: list[str],
    login: str | None,
    denied: list[str],
    denied_units: list[str],
    check_mode: bool,
) -> dict[str, Any]:
    barred = _uids([*denied, *map(systemd.user, denied_units)])
    wanted = rules(ports, _uids([*allowed, login, os.environ.get("SUDO_USER")]), barred)
    if not check_mode:
        RULES.parent.mkdir(mode=0o700, exist_ok=True)
    result = files.reconcile([{"path": str(RULES), "content": _table(wanted), "mode": "0600"}], check_mode)
    live = run(["iptables", "-w", "-S"]).stdout.splitlines()
    if result["changed"] or not _in_force(wanted, live):
        result["changed"] = True
        if not check_mode:
            # One transaction, so that Marquez is open at no moment. An earlier rule could accept what ours refuse.
            jump = [f"-D {_JUMP}"] * live.count(f"-A {_JUMP}") + [f"-I {_JUMP}"]
            failure = "Cannot load Marquez's firewall rules. They need iptables with its matches owner and conntrack:"
            run(["iptables-restore", "-w", "--noflush"], failure, stdin=_table([*wanted, *jump]))
    # In check mode, an earlier task would have created the stack's own accounts.
    unknown = [] if check_mode else [name for name in allowed if not _uids([name])]
    warnings = [
        f"The account {name} does not exist, so Marquez is not open to it. Run site.yml again once it does."
        for name in unknown
    ]
    if 0 in barred:
        warnings.append(
            "Airflow runs as root here, so its DAGs can read and delete all of Marquez. Give it an account."
        )
    return result | {"warnings": warnings}


def rules(ports: list[int], allowed: set[int], denied: set[int]) -> list[str]:
    # Without Docker's userland proxy, a packet has the container's address by now. Its connection keeps the first one.
    guarded = [f"-p tcp -m conntrack --ctorigdst 127.0.0.1 --ctorigdstport {port}" for port in ports] + ["-o marquez0"]
    # Only exceptions are named, so the rules do not change with who runs the play, or when Airflow's account appears.
    people = sorted(filter(_is_person, denied))
    services = sorted(uid for uid in allowed - denied - {0} if not _is_person(uid))
    owners = [0, *services, *(f"{first}-{last}" for first, last in _PEOPLE)]
    refused = [*(f"-m owner --uid-owner {uid} " for uid in people), ""]
    refusals = [
        [f"-A MARQUEZ-USERS -p tcp {who}-j REJECT --reject-with tcp-reset", f"-A MARQUEZ-USERS {who}-j REJECT"]
        for who in refused
    ]
    return [
        *(f"-A MARQUEZ {match} -j MARQUEZ-USERS" for match in guarded),
        *(rule for pair in refusals[:-1] for rule in pair),
        # RETURN leaves the last word to the host's own rules.
        *(f"-A MARQUEZ-USERS -m owner --uid-owner {owner} -j RETURN" for owner in owners),
        *refusals[-1],
    ]


def _is_person(uid: int) -> bool:
    return any(first <= uid <= last for first, last in _PEOPLE)


def _table(lines: list[str]) -> str:
    return "\n".join([f"{files.MARK}.", "*filter", *(f":{chain} - [0:0]" for chain in _CHAINS), *lines, "COMMIT\n"])


def _in_force(wanted: list[str], live: list[str]) -> bool:
    """iptables rewords the rules that it lists, so it is asked whether it has each."""
    ours = [line for line in live if line.startswith(tuple(f"-A {chain} " for chain in _CHAINS))]
    output = [line for line in live if line.startswith("-A OUTPUT ")]
    if output[:1] != [f"-A {_JUMP}"] or len(ours) != len(wanted):
        return False
    checks = "\n".join(["*filter", *(f"-C{rule.removeprefix('-A')}" for rule in wanted), "COMMIT\n"])
    return not run(["iptables-restore", "-w", "--noflush"], stdin=checks).returncode


def _uids(names: Iterable[str | None]) -> set[int]:
    found = set()
    for name in filter(None, names):
        try:
            found.add(int(name) if name.isdecimal() else pwd.getpwnam(name).pw_uid)
        except KeyError:
            continue
    return found
