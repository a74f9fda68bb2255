"""The first try runs until someone clears it, or the host reboots."""

import time

from airflow.providers.common.compat.sdk import DAG, task

with DAG("by_hand", schedule=None):

    @task
    def slow(ti=None):
        time.sleep(600 if ti.try_number == 1 else 1)

    slow()
