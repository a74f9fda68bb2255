"""Where things are on a host."""

from pathlib import Path

SOURCE = Path(__file__).parents[2]  # the PYTHONPATH of a child process
AGENT = Path("/opt/lineage-agent")
SETTINGS = Path("/etc/lineage-stack")
TLS = SETTINGS / "tls"
STATE = Path("/var/lib/lineage-stack")
SPOOLS = Path("/var/spool/lineage")
RUN_NOTES = Path("/var/lib/lineage-runs")
UV_CACHE = Path("/var/cache/lineage-stack/uv")
MONITOR_STATE = Path("/var/lib/lineage-monitor")
GRAPHS = MONITOR_STATE / "graphs"
MONITOR_SOCKET = Path("/run/lineage-monitor.sock")
AIRFLOW = Path("/opt/airflow")
AIRFLOW_COMMAND = Path("/usr/local/bin/airflow")
AIRFLOW_SECRETS = Path("/etc/airflow/secrets")
AIRFLOW_LOGS = Path("/var/log/airflow")
CHART_JS = Path("/usr/share/javascript/chart.js/chart.min.js")
DAGRE_JS = Path("/usr/lib/python3/dist-packages/xstatic/pkg/dagre/data/dagre.min.js")


def under(root: str | Path, path: Path) -> Path:
    return Path(root, path.relative_to("/"))


def spools() -> list[Path]:
    found = sorted(SPOOLS.iterdir()) if SPOOLS.exists() else []
    named = [path for path in found if path.name != "lost+found" and not path.name.startswith(".")]
    return [path for path in named if path.is_dir() and not path.is_symlink()]
