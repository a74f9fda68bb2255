"""The monitor's settings on one host, as site.yml writes them. What is unset is not watched here."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lineage_agent.base import paths
from lineage_agent.base.shapes import read_config

PATH = paths.SETTINGS / "monitor.json"

Block = dict[str, Any]


@dataclass(frozen=True, kw_only=True, repr=False)
class Config:
    host: str
    alerts: str
    state_dir: str = str(paths.MONITOR_STATE)
    keep_days: int = 30
    # How long a service may fail before that counts, so that a restart wakes nobody.
    patience_seconds: float = 60
    health_minutes: int = 0
    proxy: dict[str, str] = field(default_factory=dict)
    store: Block | None = None
    marquez: Block | None = None
    graph: Block | None = None
    tags: Block | None = None
    report: Block | None = None
    activity: Block | None = None
    audit: Block | None = None
    reconciler: Block | None = None
    canary: Block | None = None
    scheduler_url: str | None = None
    spools: list[str] = field(default_factory=list)
    disks: Block | None = None
    certificates: Block | None = None
    backups: Block | None = None
    retention_unit: str | None = None
    follower: Block | None = None
    deadman_url: str | None = None
    metrics_dir: str | None = None
    checks: dict[str, Block] = field(default_factory=dict)
    # A task can run a check on any worker, but one host must see both the start and the end of a problem.
    # So for the `delegated` names this host only stores results, and for the `adopted` it alerts on others' too.
    delegated: list[str] = field(default_factory=list)
    adopted: list[str] = field(default_factory=list)


def load(path: Path) -> Config:
    config = read_config(path, Config)
    os.environ.update(config.proxy)
    return config
