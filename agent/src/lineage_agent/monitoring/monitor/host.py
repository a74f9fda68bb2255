"""What each host watches of itself."""

import json
import os
import time
from datetime import datetime
from pathlib import Path

from cryptography import x509

from lineage_agent.base import systemd
from lineage_agent.base.web import Client, NoAnswerError, Url
from lineage_agent.delivery.spool.status import inspect, is_failing, is_late
from lineage_agent.delivery.spool.survey import timestamp
from lineage_agent.monitoring.checks.result import Result, Status
from lineage_agent.monitoring.monitor.finding import outcome, result

_DAY = 86400
_LAST_DAYS = 3
_FOLLOWER_PATIENCE = 300


def scheduler(url: str) -> Result:
    """The scheduler's own health server answers 503 once the heartbeat in the database is too old."""
    advice = "Read: journalctl -u airflow-scheduler"
    try:
        answer = Client(Url.parse(url, "The scheduler's URL"), timeout=15).request("GET", limit=0)
    except NoAnswerError:
        return outcome("scheduler", False, f"Airflow's scheduler does not answer, so no task starts. {advice}")
    if answer.status != 200:
        return outcome("scheduler", False, f"Airflow's scheduler has no recent heartbeat, or no database. {advice}")
    return outcome("scheduler", True, "Airflow's scheduler has a heartbeat.")


def backlog(name: str, spool: str) -> Result:
    status = inspect(Path(spool))
    problems = status["problems"]
    if "backlog" not in status:
        return result(name, Status.UNKNOWN, " ".join(problems))
    values = {key: status[key] for key in ("backlog", "oldest_age_seconds", "set_aside", "dropped", "resend_pending")}
    urgent = not status["relay_running"] or is_late(status)
    if not urgent and is_failing(status):
        # The first problem is then a failed delivery, which the spool is there to outlast.
        problems = problems[1:]
    lost = (status["last_dropped_at"] or "") > timestamp(time.time() - _DAY)
    progress = ["The relay is catching up."] if status["catching_up"] else []
    message = " ".join([f"{status['backlog']:,} events wait.", *progress, *problems])
    return outcome(name, not problems, message, "critical" if urgent or lost else "warning", **values)


def mount_points(paths: list[str]) -> list[Path]:
    """One for each file system that holds any of the paths, or will."""
    found: dict[int, Path] = {}
    for path in paths:
        real = Path(os.path.realpath(path))
        mount = next(folder for folder in (real, *real.parents) if os.path.ismount(folder))
        found.setdefault(mount.stat().st_dev, mount)
    return list(found.values())


def disk(name: str, mount: Path, warning_percent: int, critical_percent: int) -> Result:
    usage = os.statvfs(mount)
    # As df counts: what is reserved for root is of no use to the services.
    used = usage.f_blocks - usage.f_bfree
    space = used * 100 / ((used + usage.f_bavail) or 1)
    inodes = (usage.f_files - usage.f_ffree) * 100 / (usage.f_files or 1)
    free, worst = usage.f_bavail * usage.f_frsize, max(space, inodes)
    message = f"{mount} is {space:.0f}% full, with {free / 2**30:,.1f} GiB free."
    message += f" It has used {inodes:.0f}% of its inodes." if inodes >= warning_percent else ""
    values = {"used_percent": round(space, 1), "inodes_percent": round(inodes, 1), "free_bytes": free}
    return outcome(
        name, worst < warning_percent, message, "critical" if worst >= critical_percent else "warning", **values
    )


def certificate(name: str, path: str, days: int) -> Result:
    end = min(item.not_valid_after_utc for item in x509.load_pem_x509_certificates(Path(path).read_bytes()))
    left = (end.timestamp() - time.time()) / _DAY
    message = f"{path} {'expires' if left > 0 else 'expired'} on {end:%Y-%m-%d}."
    return outcome(name, left > days, message, "warning" if left > _LAST_DAYS else "critical", days_left=round(left, 1))


def backup(name: str, record: str, timer: str, hours: int) -> Result:
    """Until the first backup, the time counts from when its timer was installed."""
    if Path(record).exists():
        since = datetime.fromisoformat(json.loads(Path(record).read_bytes())["time"]).timestamp()
        message = "The last backup is {:,.1f} hours old."
    else:
        since, message = Path(timer).stat().st_mtime, "There is no backup yet, {:,.1f} hours after its timer was set."
    age = max(time.time() - since, 0) / 3600
    message, advice = message.format(age), "Read: journalctl -u lineage-backup"
    problem = ""
    if age > hours:
        problem = f" The limit is {hours}. {advice}"
    # A backup that could not be copied away has a record all the same.
    elif systemd.unit_is("failed", Path(timer).with_suffix(".service").name):
        problem = f" The last run or its copy failed. {advice}, and then run: systemctl start lineage-backup"
    return outcome(name, not problem, message + problem, age_hours=round(age, 2))


def retention(name: str, unit: str) -> Result:
    if systemd.unit_is("failed", unit):
        advice = f"Read: journalctl -u {unit}, and then run: systemctl start {unit}"
        return outcome(name, False, f"The last pass that deletes Marquez's old lineage failed. {advice}")
    return outcome(name, True, "No pass that deletes Marquez's old lineage has failed.")


def branch(name: str, status: str, seconds: int) -> Result:
    """A problem must last some minutes: a git server's hiccup passes, and a push of packages gets its play."""
    if not Path(status).exists():
        return outcome(name, True, "The follower of the DAGs' branch has not run yet.")
    found, now = json.loads(Path(status).read_bytes()), time.time()
    advice = "Read: journalctl -u lineage-follow"
    if now - found["checked"] > seconds + 3600:
        return outcome(name, False, f"Nothing has looked at the branch {found['branch']} of late. {advice}", "warning")
    if found["problem"]:
        return outcome(name, now - found["since"] < _FOLLOWER_PATIENCE, f"{found['problem']} {advice}", "warning")
    return outcome(name, True, f"The last commit of the branch {found['branch']} is live.")
