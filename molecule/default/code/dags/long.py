import time
from pathlib import Path

from airflow.sdk import dag, task


@dag(is_paused_upon_creation=False)
def long():
    @task
    def hold():
        while not Path("/var/lib/airflow/release").exists():
            time.sleep(0.5)

    hold()


long()
