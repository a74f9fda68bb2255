"""The proof that a run's logs have reached remote storage, and that Airflow shows them from there."""

from __future__ import annotations

from collections.abc import Mapping

from . import task_log
from .airflow import Airflow, DagRun
from .clock import Deadline
from .errors import BrokenHop, Hop
from .execution import hosts_of, name_tasks

# A log is uploaded when its task's process has ended, which is after the task's last event.
UPLOAD_SECONDS = 45


def await_logs(airflow: Airflow, run: DagRun, folder: str, task_hosts: Mapping[str, str], deadline: Deadline) -> None:
    missing = [task for task in run.tasks if task.emits]
    for _ in deadline.within(UPLOAD_SECONDS).polls():
        logs = {task: airflow.log(run.dag_id, run.run_id, task) for task in missing}
        missing = [task for task in missing if not task_log.is_read_from(folder, logs[task])]
        if not missing:
            return
    error = task_log.remote_error(logs[missing[0]])
    raise BrokenHop(
        Hop.REMOTE_LOGS,
        f"Airflow does not show the log of {name_tasks(missing, task_hosts)} from {folder}. The task's host could not "
        "write it, or the webserver cannot read it: their journals say why, and so does site.yml, which tries the "
        "bucket from each host." + (f" Airflow says: {error}" if error else ""),
        hosts=hosts_of(missing, task_hosts),
    )
