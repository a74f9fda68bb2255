"""airflow.cfg and the environment: our choices, and the user's on top of them."""

from __future__ import annotations

import json
import re
from typing import Any
from urllib.parse import urlsplit

from .. import addresses
from ..inventory import Host
from ..roles import gateway
from ..schema import boolean, shown
from . import lineage, paths, release

Options = dict[tuple[str, str], str]

SCHEDULER_HEALTH_PORT = 8974
_FAB = "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager"
_COMPANY_LOGIN = "lineage_agent.airflow_admin.auth.FabAuthManager"

_FREE_LINEAGE_OPTIONS = (
    "dag_state_change_process_pool_size",
    "debug_mode",
    "emission_policy",
    "execute_in_thread",
    "execution_timeout",
    "include_full_task_info",
    "selective_enable",
    "spark_inject_parent_job_info",
)
_OWNED = {
    "core.executor": "airflow_executor",
    "core.fernet_key": "airflow_fernet_key",
    "core.dags_folder": "airflow_dags",
    "core.plugins_folder": "airflow_plugins",
    "core.auth_manager": "airflow_ldap or airflow_oidc",
    "core.execution_api_server_url": "airflow_execution_api_url",
    "core.sql_alchemy_conn": "airflow_database",
    "database.sql_alchemy_conn": "airflow_database",
    "database.sql_alchemy_conn_async": "airflow_database",
    "celery.broker_url": "redis_port and redis_password",
    "celery.worker_concurrency": "airflow_worker_concurrency",
    "api.host": "gateway_enabled",
    "api.port": "airflow_port",
    "api.base_url": "airflow_url",
    "api.secret_key": "nothing: it is generated",
    "api_auth.jwt_secret": "nothing: it is generated",
    "webserver.web_server_host": "gateway_enabled",
    "webserver.web_server_port": "airflow_port",
    "webserver.base_url": "airflow_url",
    "webserver.secret_key": "nothing: it is generated",
}
_OPTION = r"[A-Za-z0-9_.=-]+/[A-Za-z0-9_.-]+"
_OWNED_VARIABLES = ("AIRFLOW_HOME", "AIRFLOW_CONFIG", "AIRFLOW_CONN_LINEAGE_CANARY")
_ALWAYS_SET = (
    *("HOME", "PATH", "USER", "LOGNAME", "SHELL", "LANG", "PWD", "PYTHONPATH", "_", "LINEAGE_STACK_ADDRESS"),
    *("INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID", *_OWNED_VARIABLES),
)


def text(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value)
    return "" if value is None else str(value)


def user_options(host: Host) -> Options:
    found: Options = {}
    for section, options in host["airflow_config"].items():
        if not isinstance(options, dict):
            host.fault(f"airflow_config.{section} is no section. Write airflow_config: {{section: {{option: value}}}}.")
            continue
        for option, value in options.items():
            where = f"airflow_config.{section}.{option}"
            host.require(f"The name {where}", f"{section}/{option}", _OPTION, "Write an option's name.")
            key = (str(section).lower(), str(option).lower())
            # Airflow strips what it reads from its file, and a Vault block ends in a newline.
            found[key] = text(value).rstrip("\r\n")
            _check_option(host, where, key, found[key])
    _user_rules(host, found)
    return found


def user_environment(host: Host) -> dict[str, str]:
    found = {}
    for name, value in host["airflow_env"].items():
        name, where = str(name), f"airflow_env.{name}"
        host.require("A name in airflow_env", name, r"[A-Za-z_][A-Za-z0-9_]*", "Use letters, digits and underscores.")
        found[name] = text(value)
        if isinstance(value, float) and not name.startswith("AIRFLOW__"):
            host.stack.warn(f"{where} is a number, and YAML reads an unquoted 1.10 as 1.1. Write it in quotes.")
        option = re.fullmatch(r"AIRFLOW__(.+?)__(.+)", name)
        if name in ("AIRFLOW__OPENLINEAGE__DISABLED", "OPENLINEAGE_DISABLED"):
            if boolean(value) is None:
                host.fault(f"{where} is {shown(value)}. Write true or false.")
            # Airflow fails on yes, no, on and off.
            found[name] = str(bool(boolean(value)))
        elif name != name.upper() and name.upper().startswith(("AIRFLOW__", "OPENLINEAGE_")):
            host.stack.warn(f"Airflow ignores {where}. If it is meant for Airflow, write {name.upper()}.")
        elif option:
            _check_option(host, where, (option[1].lower(), option[2].lower()), found[name])
        elif re.match(r"OPENLINEAGE_(URL|ENDPOINT|API_KEY|NAMESPACE|CONFIG|EXTRACTORS|_TRANSPORT)", name):
            host.fault(f"{where} would compete with openlineage.yml. Use airflow_lineage instead.")
        elif name in _OWNED_VARIABLES:
            host.fault(f"{where} is set by this collection. Remove it.")
    return found


def _check_option(host: Host, where: str, key: tuple[str, str], value: str) -> None:
    section, option = key
    owner = _OWNED.get(f"{section}.{re.sub('_(cmd|secret)$', '', option)}") or _OWNED.get(f"{section}.{option}")
    if section == "openlineage" and option not in _FREE_LINEAGE_OPTIONS:
        host.fault(f"{where} would be ignored, or compete with openlineage.yml. Use airflow_lineage instead.")
    elif owner:
        host.fault(f"{where} is set by this collection. Use {owner}.")
    elif key == ("lineage", "backend") and re.match("openlineage|marquez", value):
        host.fault(f"{where} names the old integration, which breaks the provider. Use airflow_lineage instead.")
    # Airflow expands variables in every option and has no escape for it.
    names = {bare or braced for bare, braced in re.findall(r"\$(?:(\w+)|\{([^}]*)\})", value, re.ASCII)}
    expanded = sorted(name for name in names if name in _ALWAYS_SET or name in host["airflow_env"])
    if expanded or re.match(r"~(root|airflow|postgres|nobody)?(/|$)", value):
        found = f"${expanded[0]}" if expanded else "a leading ~"
        host.fault(f"{where} holds {found}, which Airflow would replace. Write the value itself.")


def _user_rules(host: Host, options: Options) -> list[Any]:
    try:
        rules = json.loads(options.get(("openlineage", "emission_policy")) or "[]")
    except ValueError:
        rules = None
    if isinstance(rules, list):
        return rules
    host.fault("airflow_config.openlineage.emission_policy is no list of rules. Write it as a YAML list.")
    return []


def _url(host: Host, variable: str) -> str | None:
    value = host.stack.topology.lead[variable]
    if value and not addresses.parse(value):
        host.fault(f"{variable} is {shown(value)}. Write a URL that starts with https://.")
        return None
    return value.rstrip("/") if value else None


def local_url(host: Host) -> str:
    """The webserver on this host, with the path under which it serves."""
    prefix = urlsplit(_url(host, "airflow_url") or "").path
    return addresses.url("http", addresses.LOOPBACK, host["airflow_port"]) + prefix


def public_url(host: Host) -> str:
    server = host.stack.host(host.stack.topology.webservers[0])
    own = gateway.url(server, "airflow") if gateway.fronts_airflow(server) else local_url(server)
    return _url(host, "airflow_url") or own


def api_host(host: Host) -> str | None:
    """The other host whose webserver this one's tasks call."""
    webservers = host.stack.topology.webservers
    return None if release.major(host) == 2 or host.name in webservers else webservers[0]


def options(host: Host) -> Options:
    """Every option but the generated secrets."""
    topology = host.stack.topology
    user = user_options(host)
    sections: dict[str, dict[str, Any]] = {
        "core": {
            "executor": "CeleryExecutor" if topology.celery else "LocalExecutor",
            "dags_folder": f"{paths.CODE}/dags",
            "plugins_folder": f"{paths.CODE}/plugins",
            "load_examples": False,
            # It must outlast openlineage.execution_timeout, or a task is ended before its last event.
            "task_success_overtime": 90,
            # LocalExecutor forks this many processes.
            "parallelism": 64 if topology.celery else 8,
        },
        "logging": {
            "base_log_folder": paths.LOGS,
            "file_task_handler_new_folder_permissions": "0o770",
            "file_task_handler_new_file_permissions": "0o660",
        },
        "scheduler": {
            "enable_health_check": True,
            "scheduler_health_check_server_host": addresses.LOOPBACK,
            "scheduler_health_check_server_port": SCHEDULER_HEALTH_PORT,
        },
        "openlineage": lineage.provider_options(host, _user_rules(host, user)),
    }
    if len(topology.airflow) > 1:
        sections["core"]["hostname_callable"] = "lineage_agent.airflow_admin.address.hostname"
    if topology.celery:
        sections["celery"] = {"worker_concurrency": host.positive("airflow_worker_concurrency")}
        if topology.spread:
            sections["celery"] |= {"ssl_active": True, "ssl_mutual_tls": False, "ssl_cacert": paths.TRUST}
    by_version = _version_3(host) if release.major(host) == 3 else _version_2(host)
    parts = (sections, by_version, _smtp(host), _metrics(host))
    ours = {(name, option): text(value) for part in parts for name in part for option, value in part[name].items()}
    user.pop(("openlineage", "emission_policy"), None)
    return ours | user


def _version_3(host: Host) -> dict[str, dict[str, Any]]:
    remote = api_host(host)
    api = {"host": addresses.LOOPBACK, "port": host["airflow_port"], "base_url": public_url(host)}
    execution = f"{local_url(host)}/execution"
    if remote:
        own = gateway.url(host.stack.host(remote), "airflow") + urlsplit(execution).path
        execution = _url(host, "airflow_execution_api_url") or own
        api["ssl_ca_file"] = paths.TRUST
    return {
        "core": {
            "auth_manager": _COMPANY_LOGIN if host["airflow_ldap"] or host["airflow_oidc"] else _FAB,
            "execution_api_server_url": f"{execution}/",
        },
        "api": api,
        "fab": {"config_file": f"{paths.CONFIG}/webserver_config.py", "enable_proxy_fix": True},
        "dag_processor": {"refresh_interval": 10},
        "logging": {"dag_processor_child_process_log_directory": f"{paths.LOGS}/dag_processor"},
        # Running tasks must outlast a restart of the webserver.
        "workers": {"execution_api_retries": 10, "execution_api_retry_wait_max": 15},
    }


def _version_2(host: Host) -> dict[str, dict[str, Any]]:
    backends = (f"airflow.providers.fab.auth_manager.api.auth.backend.{name}" for name in ("basic_auth", "session"))
    return {
        "api": {"auth_backends": ",".join(backends)},
        "webserver": {
            "web_server_host": addresses.LOOPBACK,
            "web_server_port": host["airflow_port"],
            "base_url": public_url(host),
            "config_file": f"{paths.CONFIG}/webserver_config.py",
            "enable_proxy_fix": True,
            "workers": 2,
        },
        "scheduler": {"dag_dir_list_interval": 10, "child_process_log_directory": f"{paths.LOGS}/scheduler"},
        "logging": {"dag_processor_manager_log_location": f"{paths.LOGS}/dag_processor_manager/manager.log"},
    }


def _smtp(host: Host) -> dict[str, dict[str, Any]]:
    smtp = host["airflow_smtp"]
    if not smtp:
        return {}
    return {
        "smtp": {
            "smtp_host": host.hostname("airflow_smtp.host", smtp["host"]),
            "smtp_port": smtp["port"],
            "smtp_starttls": smtp["security"] == "starttls",
            "smtp_ssl": smtp["security"] == "tls",
            "smtp_mail_from": smtp["sender"],
        },
        "email": {"from_email": smtp["sender"]},
    }


def _metrics(host: Host) -> dict[str, dict[str, Any]]:
    block = host["airflow_metrics"]
    if not block:
        return {}
    kind = block["type"]
    found = {
        "on": True,
        "host": host.hostname("airflow_metrics.host", block["host"]),
        "port": block["port"] or (8125 if kind == "statsd" else 4318),
        "prefix": block["prefix"],
    }
    if kind == "otel":
        found["ssl_active"] = block["tls"]
    return {"metrics": {f"{kind}_{key}": value for key, value in found.items()}}


def is_sensitive(section: str, option: str) -> bool:
    """Whether Airflow itself hides this option."""
    return (section, option) in (("celery", "flower_basic_auth"), ("celery", "result_backend"))


def log_folders(host: Host) -> list[str]:
    """The folders that Airflow logs to. The first is that of the tasks' logs."""
    return [options(host)["logging", "base_log_folder"]]
