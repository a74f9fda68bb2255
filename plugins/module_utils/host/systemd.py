"""Questions to systemd."""

from __future__ import annotations

from collections.abc import Sequence

from .task import run

_PROPERTIES = (
    "Id,ActiveState,SubState,UnitFileState,NeedDaemonReload,InvocationID,FragmentPath,InactiveExitTimestampMonotonic"
)


def show(names: Sequence[str]) -> dict[str, dict[str, str]]:
    if not names:
        return {}
    output = run(["systemctl", "show", f"--property={_PROPERTIES}", "--", *names], "systemd does not answer:").stdout
    blocks = [dict(line.split("=", 1) for line in block.splitlines()) for block in output.strip().split("\n\n")]
    return dict(zip(names, blocks))  # noqa: B905 - the host check runs this on Python 3.9, to refuse it


def unit_files(patterns: Sequence[str]) -> list[str]:
    if not patterns:
        return []
    output = run(["systemctl", "list-unit-files", "--no-legend", "--plain", "--", *patterns]).stdout
    return [line.split()[0] for line in output.splitlines() if line.strip()]


def is_active(pattern: str) -> bool:
    return run(["systemctl", "is-active", "--quiet", "--", pattern]).returncode == 0


def journal(name: str, lines: int = 30) -> str:
    return run(["journalctl", "--no-pager", "--output=cat", f"--lines={lines}", f"--unit={name}"]).stdout
