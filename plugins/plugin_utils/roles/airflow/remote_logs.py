"""airflow_remote_logs: task logs in S3."""

import json
import re

from ...inventory.hosts import Host
from ...inventory.schema import shown
from ...model.role import Document
from . import endpoints

VARIABLE = "airflow_remote_logs"
# The options and environment variables that it takes over, by their names in the environment.
TAKES_OVER = r"AIRFLOW__LOGGING__REMOTE_(LOGGING|BASE_LOG_FOLDER|LOG_CONN_ID)|AIRFLOW_CONN_LINEAGE_STACK_LOGS"
_CONNECTION = "lineage_stack_logs"
# Airflow would expand a $, and cuts a URL at ? and #.
_URL = r"s3://[A-Za-z0-9][A-Za-z0-9._-]{1,253}[A-Za-z0-9](/(?!\.\.?(/|$))[\w.=+@-]+)*"
# A task keeps its slot until its log is uploaded, and botocore would try a silent server for five minutes.
_PATIENCE = {"connect_timeout": 5, "read_timeout": 30, "retries": {"mode": "standard", "total_max_attempts": 3}}


def url(host: Host) -> str | None:
    if not host[VARIABLE]:
        return None
    given = str(host[VARIABLE]["url"]).strip().rstrip("/")
    if host[VARIABLE]["url"] and not re.fullmatch(_URL, given):
        host.fault(
            f"{VARIABLE}.url is {shown(given)}. Write s3://bucket or s3://bucket/folder, in letters, digits and "
            "the signs . _ - = + @. A server other than AWS goes in endpoint."
        )
    return given


def providers(host: Host) -> dict[str, str]:
    return {endpoints.AMAZON: VARIABLE} if host[VARIABLE] else {}


def options(host: Host) -> dict[str, Document]:
    if not (given := host[VARIABLE]):
        return {}
    if given["connection"]:
        host.require(f"{VARIABLE}.connection", given["connection"], r"[\w.-]{1,250}", "Write a connection's id.")
        if both := [key for key in ("endpoint", "region", "access_key", "secret_key") if given[key]]:
            host.fault(f"{VARIABLE} has both connection and {both[0]}. The connection holds all of that: keep one.")
    connection = given["connection"] or _CONNECTION
    return {"logging": {"remote_logging": True, "remote_base_log_folder": url(host), "remote_log_conn_id": connection}}


def environment(host: Host) -> dict[str, str]:
    if not host[VARIABLE] or host[VARIABLE]["connection"]:
        return {}
    login, password = endpoints.pair(host, VARIABLE, "access_key", "secret_key")
    extra = endpoints.aws(host, VARIABLE) | {"config_kwargs": _PATIENCE}
    connection = {"conn_type": "aws", "login": login, "password": password, "extra": extra}
    return {f"AIRFLOW_CONN_{_CONNECTION.upper()}": json.dumps(endpoints.present(connection))}
