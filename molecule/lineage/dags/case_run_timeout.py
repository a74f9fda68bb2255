"""The DAG run times out while its task runs."""

import time
from datetime import timedelta

from airflow.providers.common.compat.sdk import DAG, task

with DAG("run_timeout", schedule=None, dagrun_timeout=timedelta(seconds=60)):

    @task
    def slow():
        time.sleep(300)

    slow()
