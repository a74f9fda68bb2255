"""Stands for the scheduler under the launcher: says which server processes it has before and after its workers ran."""

import runpy
import sys

import airflow.__main__
from airflow import settings
from airflow.executors.local_executor import LocalExecutor
from sqlalchemy import text

from lineage_agent.base.answer import serve


def server_process():
    with settings.engine.connect() as connection:
        return connection.scalar(text("SELECT pg_backend_pid()"))


def schedule():
    before, executor = server_process(), LocalExecutor()
    executor.start()
    executor.end()
    return {"before": before, "after": server_process()}


airflow.__main__.main = lambda: serve(schedule)
sys.argv[1:] = ["scheduler"]
runpy.run_module("lineage_agent.airflow_admin.launch", run_name="__main__")
