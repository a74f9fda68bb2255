"""Succeeds only if the stored connection can be decrypted. It runs under Airflow 2 and 3."""

import os
import time

try:
    from airflow.sdk import BaseHook, dag, get_current_context, task
except ImportError:
    from airflow.decorators import dag, task
    from airflow.hooks.base import BaseHook
    from airflow.operators.python import get_current_context


@dag(schedule=None, is_paused_upon_creation=False)
def history() -> None:
    @task
    def read() -> None:
        while not os.path.exists(get_current_context()["dag_run"].conf.get("until", "/")):
            time.sleep(0.2)
        assert BaseHook.get_connection("by_hand").password == "s3cr3t-by-hand"

    read()


history()
