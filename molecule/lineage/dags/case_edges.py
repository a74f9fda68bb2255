"""With the conf `trouble`, no task gets to its SQL."""

import os
import signal

from airflow.providers.common.compat.sdk import DAG, AirflowSkipException
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator


def trouble(context):
    if context["dag_run"].conf.get("trouble"):
        name = context["task"].task_id
        if name == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        raise AirflowSkipException if name == "skipped" else ValueError("no")


with DAG("edges", schedule=None, max_active_tasks=2):
    for name in ("killed", "marked", "skipped", "failed"):
        SQLExecuteQueryOperator(
            task_id=name,
            conn_id="shop",
            pre_execute=trouble,
            sql=f"INSERT INTO c_{name}.dst SELECT id, a, b FROM c_{name}.src",
        )
