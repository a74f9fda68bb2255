"""The task is killed on its last try, as the kernel does when memory runs out."""

import os
import signal

from airflow.providers.common.compat.sdk import DAG, task

with DAG("killed", schedule=None):

    @task
    def work():
        os.kill(os.getpid(), signal.SIGKILL)

    work()
