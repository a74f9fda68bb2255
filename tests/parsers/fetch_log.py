"""Runs in Airflow's environment. Fetches a log as the webserver does."""

import requests
from airflow import plugins_manager
from airflow.utils.log import file_task_handler

from lineage_agent.base.answer import serve


def main(urls):
    plugins_manager.ensure_plugins_loaded()
    found = []
    for url in urls:
        try:
            answer = file_task_handler._fetch_logs_from_service(url, "a.log")
            found.append(f"{answer.url} {answer.text}")
        except requests.RequestException as error:
            found.append(type(error).__name__)
    return {"found": found}


serve(main)
