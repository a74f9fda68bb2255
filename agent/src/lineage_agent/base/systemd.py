"""The agent's one way to systemctl."""

import subprocess


def unit_is(state: str, unit: str) -> bool:
    command = ["systemctl", f"is-{state}", "--quiet", "--", unit]
    return subprocess.run(command, capture_output=True, timeout=30).returncode == 0


def reload_running(units: list[str]) -> int:
    """Returns systemctl's exit status."""
    running = [unit for unit in units if unit_is("active", unit)]
    return subprocess.call(["systemctl", "reload", *running]) if running else 0
