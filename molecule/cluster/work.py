import time
from datetime import timedelta
from pathlib import Path

from airflow.sdk import Asset, dag, task


@dag(is_paused_upon_creation=False)
def short():
    @task
    def speak():
        print("written on a worker")

    speak()


@dag(is_paused_upon_creation=False)
def long():
    @task(queue="reports")
    def hold():
        while not Path("/var/lib/airflow/release").exists():
            time.sleep(0.5)

    hold()


@dag(is_paused_upon_creation=False, dagrun_timeout=timedelta(seconds=60))
def overdue():
    @task
    def wait():
        time.sleep(600)

    wait()


@dag(schedule="* * * * *")
def ticking():
    @task(outlets=[Asset("file:///srv/ticks")])
    def write():
        assert not Path("/var/lib/airflow/broken").exists()

    write()


ticking()
short()
long()
overdue()
