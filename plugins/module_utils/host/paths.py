"""The paths on a host that more than one file names. Hosts and their rollback points depend on each of them."""

from __future__ import annotations

import glob
from pathlib import Path

ROOT = Path("/")
UNITS = Path("/etc/systemd/system")
MANIFEST = ".manifest.json"  # in each release of folders

STATE = Path("/var/lib/lineage-stack")
CLAIM = STATE / "environment"
INSTALLATION = STATE / "installation"
INVENTORY = STATE / "inventory.json"
HELD = STATE / "held.json"
SECRETS = STATE / "secrets"
STAMPS = STATE / "started"
TRUSTED = STATE / "trusted"
ROLLBACK = STATE / "rollback"
LOCKS = STATE / "locks"
RESEND = STATE / "resend"
EXAMPLES_RECORD = STATE / "examples.json"

SETTINGS = Path("/etc/lineage-stack")
TLS = SETTINGS / "tls"
HOST_CA = TLS / "ca.pem"
HOST_CERTIFICATE = TLS / "host.pem"
TOOLS = Path("/opt/lineage-stack")
CACHE = Path("/var/cache/lineage-stack")
UV_CACHE = CACHE / "uv"
WHEELS = CACHE / "wheels"

AGENT = Path("/opt/lineage-agent")
AGENT_ENVIRONMENT = AGENT / "env"
AGENT_SOURCE = AGENT / "src"
# A backup is most wanted just before an upgrade, so it runs this collection's source beside the live one.
AGENT_BACKUP_SOURCE = AGENT / "backup-src"
AGENT_COMMAND = Path("/usr/local/bin/lineage-agent")

AIRFLOW = Path("/opt/airflow")
AIRFLOW_RELEASE = AIRFLOW / "current"
AIRFLOW_RELEASES = AIRFLOW / "releases"
AIRFLOW_CODE = AIRFLOW / "code/current"
AIRFLOW_DBT_RELEASES = AIRFLOW / "dbt"
AIRFLOW_DBT = AIRFLOW_CODE / "dbt-env"
AIRFLOW_DBT_COMMANDS = AIRFLOW_CODE / "dbt-bin"
AIRFLOW_GIT = AIRFLOW / "git"
FOLLOWER = AIRFLOW / "follower"
FOLLOWER_STATUS = FOLLOWER / "status.json"
FOLLOWER_CONFIG = SETTINGS / "follow.json"
AIRFLOW_CONFIG = Path("/etc/airflow")
AIRFLOW_CFG = AIRFLOW_CONFIG / "airflow.cfg"
AIRFLOW_SECRETS = AIRFLOW_CONFIG / "secrets"
AIRFLOW_TRUST = AIRFLOW_CONFIG / "trust.pem"
AIRFLOW_HOME = Path("/var/lib/airflow")
AIRFLOW_LOGS = Path("/var/log/airflow")
AIRFLOW_COMMAND = Path("/usr/local/bin/airflow")
AIRFLOW_SUDOERS = Path("/etc/sudoers.d/airflow")
AIRFLOW_TARGET = UNITS / "airflow.target"
RUN_NOTES = Path("/var/lib/lineage-runs")
EXISTING_CONFIG = SETTINGS / "airflow"
EXISTING_RECORD = STATE / "airflow-existing.json"

MARQUEZ_CONFIG = Path("/etc/marquez")
MARQUEZ_YML = MARQUEZ_CONFIG / "marquez.yml"
MARQUEZ_UNIT = UNITS / "marquez.service"
MARQUEZ_IMAGE = STATE / "marquez-image.json"
MARQUEZ_RESTORED = STATE / "marquez-restored.json"
CLOSE_RUNS_STATE = Path("/var/lib/lineage-close-runs")
GATEWAY_CONFIG = Path("/etc/lineage-gateway")
GATEWAY_CERTIFICATE = GATEWAY_CONFIG / "site.pem"
REPORT_CONFIG = Path("/etc/lineage-report")

RELAYS = SETTINGS / "relays"
TRINO_CATALOGS = SETTINGS / "trino-catalogs.json"
SPOOLS = Path("/var/spool/lineage")
SPOOL_AGEING = Path("/etc/tmpfiles.d/lineage-spool.conf")

BACKUP_ACCESS = SETTINGS / "backup"
LAST_BACKUPS = STATE / "last-backup-*.json"
BACKUP_HOME = Path("/var/lib/lineage-backup")
BACKUP_AUTHORIZED_KEYS = BACKUP_HOME / ".ssh/authorized_keys"

MONITOR_CONFIG = SETTINGS / "monitor.json"
MONITOR_STATE = Path("/var/lib/lineage-monitor")
MONITOR_LOGS = Path("/var/log/lineage-monitor")


def under(root: Path, path: Path | str) -> Path:
    """Where an absolute path lies in a tree that stands for a host, such as a rollback point."""
    return root / str(path).lstrip("/")


def matching(root: Path, *patterns: Path | str) -> list[Path]:
    """What exists of these absolute paths, which may hold wildcards. A link to nothing counts."""
    top = Path(glob.escape(str(root)))
    found = (glob.glob(str(under(top, pattern)), include_hidden=True) for pattern in patterns)
    return [Path(name) for names in found for name in sorted(names)]
