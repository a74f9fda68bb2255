"""The first try runs until someone clears it, or the host reboots."""

import time
from datetime import timedelta

from airflow.providers.common.compat.sdk import DAG, task

with DAG("by_hand", schedule=None):

    @task(retry_delay=timedelta(seconds=1))  # Airflow 2 waits for it after a clearing
    def slow(ti=None):
        time.sleep(600 if ti.try_number == 1 else 1)

    slow()
