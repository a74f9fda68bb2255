"""Runs in Airflow's environment, and prints what its own readers make of the files in the current folder."""

import json
import os
import sys
from pathlib import Path

from airflow.configuration import conf
from airflow.models.connection import Connection
from airflow.providers.celery.executors.celery_executor_utils import app as celery
from airflow.secrets.environment_variables import EnvironmentVariablesBackend
from kombu.utils.url import parse_url
from openlineage.client import OpenLineageClient
from psycopg2.extensions import parse_dsn
from sqlalchemy.engine import make_url

from lineage_agent.delivery.direct import http_transport

request = json.load(sys.stdin)
transports = map(http_transport, OpenLineageClient().transport.config.http)
answer = {
    "options": {
        section: {name: conf.get(section, name) for name in names} for section, names in request["options"].items()
    },
    "environment": dict(os.environ),
    "database": make_url(conf.get("database", "sql_alchemy_conn")).translate_connect_args(),
    "broker": parse_url(celery.conf.broker_url)["password"],
    "canary": EnvironmentVariablesBackend().get_connection("lineage_canary").password,
    "smtp": EnvironmentVariablesBackend().get_connection("smtp_default").password,
    "tokens": [transport.config.auth.get_bearer() for transport in transports],
    "urls": {
        "SQLAlchemy": [make_url(url).password for url in request["databases"]],
        "libpq": [parse_dsn(url)["password"] for url in request["databases"]],
        "Airflow": [Connection(uri=url).password for url in request["databases"]],
        "Celery": [parse_url(url)["password"] for url in request["brokers"]],
    },
}
Path("answer.json").write_text(json.dumps(answer))
