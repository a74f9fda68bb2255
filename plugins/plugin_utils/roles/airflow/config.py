"""airflow.cfg and the environment: our choices, and the user's on top of them."""

import json
import posixpath
import re
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from ....module_utils.host import paths
from ...inventory import addresses, unquoted
from ...inventory.hosts import Host
from ...inventory.schema import as_typed, boolean, shown, unambiguous
from ...model import lineage, metrics, secrets
from ...model.role import Document
from .. import gateway
from . import catalog, provider, release, remote_logs, secrets_backend

Options = dict[tuple[str, str], str]

SCHEDULER_HEALTH_PORT = 8974
_FAB = "airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager"
_COMPANY_LOGIN = "lineage_agent.airflow_admin.auth.FabAuthManager"
_BASIC_AUTH = "airflow.providers.fab.auth_manager.api.auth.backend.basic_auth"
_SESSION_AUTH = "airflow.providers.fab.auth_manager.api.auth.backend.session"
_VERIFIER_AUTH = "lineage_agent.airflow_admin.api_auth"
_HOSTNAME = "lineage_agent.airflow_admin.address.hostname"
# Seconds by which a task's process must outlast the provider's work on its last event.
_OVERTIME_MARGIN = 30
_LOG_FOLDERS = {
    3: [("logging", "base_log_folder"), ("logging", "dag_processor_child_process_log_directory")],
    2: [("logging", "base_log_folder"), ("scheduler", "child_process_log_directory")],
}
_LOG_FILES = {3: [], 2: [("logging", "dag_processor_manager_log_location")]}
# Airflow becomes the owner of its log folders, and old logs are deleted from them.
_SYSTEM_FOLDERS = re.compile(
    r"/[^/]+|/var/(log|lib|opt|cache|spool|backups)|/home/[^/]+|/(etc|usr|bin|sbin|lib|boot|dev|proc|sys|root|run)/.*"
    r"|/(var/)?tmp(/.*)?|/opt/(airflow|lineage-agent)(/.*)?|/var/lib/(airflow|(lineage-stack|postgresql|docker)(/.*)?)"
)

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
    "api.ssl_cert": "gateway_tls",
    "api.ssl_key": "gateway_tls",
    "api_auth.jwt_secret": "nothing: it is generated",
    "webserver.web_server_host": "gateway_enabled",
    "webserver.web_server_port": "airflow_port",
    "webserver.web_server_ssl_cert": "gateway_tls",
    "webserver.web_server_ssl_key": "gateway_tls",
    "webserver.base_url": "airflow_url",
    "webserver.secret_key": "nothing: it is generated",
}
_OPTION = r"[A-Za-z0-9_.=-]+/[A-Za-z0-9_.-]+"
_OWNED_VARIABLES = ("AIRFLOW_HOME", "AIRFLOW_CONFIG", "AIRFLOW_CONN_LINEAGE_CANARY", "LINEAGE_STACK_LOG_TLS")
_ALWAYS_SET = (
    *("HOME", "PATH", "USER", "LOGNAME", "SHELL", "LANG", "PWD", "PYTHONPATH", "_", "LINEAGE_STACK_ADDRESS"),
    *("INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID", *_OWNED_VARIABLES),
)


def text(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value)
    return "" if value is None else str(value)


@lru_cache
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
            found[key] = _option_text(host, where, key, value).rstrip("\r\n")
            _check_option(host, where, key, found[key])
    _user_rules(host, found)
    return found


@lru_cache
def user_environment(host: Host) -> dict[str, str]:
    found = {}
    for name, value in host["airflow_env"].items():
        name, where = str(name), f"airflow_env.{name}"
        host.require("A name in airflow_env", name, r"[A-Za-z_][A-Za-z0-9_]*", "Use letters, digits and underscores.")
        option = _option_of(name)
        found[name] = _option_text(host, where, option, value) if option else _variable_text(host, where, value)
        if name in lineage.OFF_SWITCHES:
            found[name] = _boolean_text(host, where, value)
        elif name != name.upper() and name.upper().startswith(("AIRFLOW__", "OPENLINEAGE_")):
            host.stack.warn(f"Airflow ignores {where}. If it is meant for Airflow, write {name.upper()}.")
        elif option:
            _check_option(host, where, option, found[name])
        elif re.match(r"OPENLINEAGE_(URL|ENDPOINT|API_KEY|NAMESPACE|CONFIG|EXTRACTORS|_TRANSPORT)", name):
            host.fault(f"{where} would compete with openlineage.yml. Use airflow_lineage instead.")
        elif name in _OWNED_VARIABLES:
            host.fault(f"{where} is set by this collection. Remove it.")
    return found


def _option_of(variable: str) -> catalog.Key | None:
    match = re.fullmatch(r"AIRFLOW__(.+?)__(.+)", variable)
    return (match[1].lower(), match[2].lower()) if match else None


def _boolean_text(host: Host, where: str, value: Any) -> str:
    """Airflow fails on yes, no, on and off."""
    if boolean(value) is None:
        host.fault(f"{where} is {shown(value)}. Write true or false.")
    return str(bool(boolean(value)))


def _variable_text(host: Host, where: str, value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(unambiguous(host, where, value))
    return as_typed(host, where, value)


def _option_text(host: Host, where: str, key: catalog.Key, value: Any) -> str:
    form, read = catalog.form(key, release.major(host)), unquoted.parsed(value)
    if read is None:
        return ""
    if isinstance(value, list) and form in ("string", "number", "boolean"):
        return _joined(host, where, key, value)
    if isinstance(value, dict | list):
        return _variable_text(host, where, value)
    if form == "boolean" and value != "":
        return _boolean_text(host, where, value)
    if isinstance(read, bool) and str(value).lower() in ("true", "false"):
        return str(read)
    # Where Airflow reads a number, 1.1 is as good as 1.10.
    return str(value) if form == "number" else as_typed(host, where, value)


def _joined(host: Host, where: str, key: catalog.Key, items: list[Any]) -> str:
    if any(isinstance(item, dict | list) for item in items):
        return _variable_text(host, where, items)
    # Airflow splits the first at white space, and only its version 3 splits the second at commas.
    spaced = key in (("core", "allowed_deserialization_classes"), ("core", "allowed_deserialization_classes_regexp"))
    spaced |= key[1].startswith("access_control_allow_origin") and release.major(host) == 2
    separator = " " if spaced else ","
    texts = [as_typed(host, where, item) for item in items]
    if any(separator in item for item in texts):
        host.fault(f"An item of {where} holds {shown(separator)}, at which Airflow splits it. Write one in each item.")
    return separator.join(texts)


def _check_option(host: Host, where: str, key: tuple[str, str], value: str) -> None:
    section, option = key
    owner = _OWNED.get(f"{section}.{re.sub('_(cmd|secret)$', '', option)}") or _OWNED.get(f"{section}.{option}")
    meant = catalog.meant(key, release.major(host))
    if section == "openlineage" and (meant or key)[1] not in _FREE_LINEAGE_OPTIONS:
        host.fault(f"{where} would be ignored, or compete with openlineage.yml. Use airflow_lineage instead.")
    elif owner:
        host.fault(f"{where} is set by this collection. Use {owner}.")
    elif key == ("lineage", "backend") and re.match("openlineage|marquez", value):
        host.fault(f"{where} names the old integration, which breaks the provider. Use airflow_lineage instead.")
    elif meant:
        name = "AIRFLOW__{}__{}".format(*meant).upper() if where.startswith("airflow_env") else ".".join(meant)
        # A version of the user's own may have options that ours lack.
        report = host.stack.warn if host["airflow_lock_file"] else host.fault
        report(f"{where} is not an Airflow option, and Airflow would ignore it. Did you mean {name}?")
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
    value = host.stack.topology.first_scheduler[variable]
    if value and not addresses.parse(value):
        host.fault(f"{variable} is {shown(value)}. Write a URL that starts with https://.")
        return None
    return value.rstrip("/") if value else None


def local_url(host: Host) -> str:
    """The webserver on this host, with the path under which it serves."""
    prefix = urlsplit(_url(host, "airflow_url") or "").path
    return addresses.loopback_url(host["airflow_port"]) + prefix


def verifier_login(host: Host, values: dict[str, str]) -> Document:
    return {"url": local_url(host), "username": secrets.VERIFIER, "password": values["airflow_verify_password"]}


def public_url(host: Host) -> str:
    server = host.stack.topology.first_webserver
    own = gateway.url(server, "airflow") if gateway.fronts_airflow(server) else local_url(server)
    return _url(host, "airflow_url") or own


def api_host(host: Host) -> str | None:
    """The other host whose webserver this one's tasks call."""
    webservers = host.stack.topology.webservers
    return None if release.major(host) == 2 or host.name in webservers else webservers[0]


@lru_cache
def options(host: Host) -> Options:
    """Every option but the generated secrets."""
    topology = host.stack.topology
    user = dict(user_options(host))
    chosen = _chosen(host)
    logs = chosen.get(("logging", "base_log_folder"), str(paths.AIRFLOW_LOGS)).rstrip("/")
    emission = provider.provider_options(host, _user_rules(host, user))
    _check_stack_options(host, chosen)
    _check_taken_over(host)
    sections: dict[str, Document] = {
        "core": {
            "executor": "CeleryExecutor" if topology.celery else "LocalExecutor",
            "dags_folder": f"{paths.AIRFLOW_CODE}/dags",
            "plugins_folder": f"{paths.AIRFLOW_CODE}/plugins",
            "load_examples": False,
            "task_success_overtime": _overtime(host, chosen, emission),
            # LocalExecutor forks this many processes.
            "parallelism": 64 if topology.celery else 8,
        },
        "logging": {
            "base_log_folder": logs,
            "file_task_handler_new_folder_permissions": "0o770",
            "file_task_handler_new_file_permissions": "0o660",
        },
        "scheduler": {
            "enable_health_check": True,
            "scheduler_health_check_server_host": addresses.LOOPBACK,
            "scheduler_health_check_server_port": SCHEDULER_HEALTH_PORT,
        },
        "openlineage": emission,
    }
    if len(topology.airflow) > 1:
        sections["core"]["hostname_callable"] = _HOSTNAME
    if topology.celery:
        sections["celery"] = {"worker_concurrency": host.positive("airflow_worker_concurrency")}
        if topology.multi_host:
            sections["celery"] |= {"ssl_active": True, "ssl_mutual_tls": False, "ssl_cacert": str(paths.AIRFLOW_TRUST)}
    by_version = _version_3(host, logs) if release.major(host) == 3 else _version_2(host, logs)
    parts = (
        sections,
        by_version,
        _smtp(host),
        _metrics(host),
        remote_logs.options(host),
        secrets_backend.options(host),
    )
    ours = {(name, option): text(value) for part in parts for name in part for option, value in part[name].items()}
    user.pop(("openlineage", "emission_policy"), None)
    # Airflow prefers an option's current name, so ours would hide the user's deprecated one.
    return ours | {key: chosen[key] for key in ours if key in chosen and key not in _in_environment(host)} | user


def _in_environment(host: Host) -> Options:
    return {key: value for name, value in user_environment(host).items() if (key := _option_of(name))}


def _chosen(host: Host) -> Options:
    """What the user's options and variables come to, by each option's current name."""
    given = user_options(host) | _in_environment(host)
    return {catalog.current(key, release.major(host)): value for key, value in given.items() if value}


def _seconds(host: Host, chosen: Options, key: catalog.Key, default: int) -> int:
    try:
        return int(float(chosen.get(key, default)))
    except (ValueError, OverflowError):
        host.fault(f"Airflow's option {'.'.join(key)} is {shown(chosen[key])}. Write a number of seconds.")
        return default


def _overtime(host: Host, chosen: Options, emission: Document) -> int:
    """It must outlast openlineage.execution_timeout, or a task is ended before its last event."""
    timeout = _seconds(host, chosen, ("openlineage", "execution_timeout"), provider.EXECUTION_TIMEOUT)
    overtime = _seconds(host, chosen, ("core", "task_success_overtime"), timeout + _OVERTIME_MARGIN)
    if overtime <= timeout and not emission.get("disabled"):
        host.fault(
            f"Airflow's option core.task_success_overtime is {overtime}, which ends a task before "
            f"openlineage.execution_timeout ({timeout}) has let it send its last event. "
            f"Remove it, write more than {timeout}, or lower that timeout."
        )
    return overtime


def _check_stack_options(host: Host, chosen: Options) -> None:
    """Options that the health checks, the task logs and the proof depend on."""

    def refuse(section: str, option: str, why: str) -> None:
        host.fault(f"Airflow's option {section}.{option} is {shown(chosen[section, option])}, but {why}")

    if chosen.get(("scheduler", "enable_health_check")) == "False":
        refuse("scheduler", "enable_health_check", "that check tells whether the scheduler has started. Remove it.")
    listens = chosen.get(("scheduler", "scheduler_health_check_server_host"), addresses.LOOPBACK)
    if listens not in (addresses.LOOPBACK, "localhost", "0.0.0.0"):
        why = f"the scheduler's health is asked at {addresses.LOOPBACK}. Write that, or 0.0.0.0."
        refuse("scheduler", "scheduler_health_check_server_host", why)
    if len(host.stack.topology.airflow) > 1 and chosen.get(("core", "hostname_callable"), _HOSTNAME) != _HOSTNAME:
        refuse("core", "hostname_callable", "task logs are fetched from the host's stack_address. Set that instead.")
    if release.major(host) == 3:
        return
    if chosen.get(("scheduler", "standalone_dag_processor")) == "True":
        refuse("scheduler", "standalone_dag_processor", "no unit would then parse Airflow 2's DAGs. Remove it.")
    if ("api", "auth_backends") in chosen:
        backends = [name.strip() for name in chosen["api", "auth_backends"].split(",")]
        any_password = any(name.endswith(".backend.basic_auth") for name in backends)
        if _api_login(host) == _VERIFIER_AUTH and any_password:
            refuse(
                "api", "auth_backends", f"basic_auth takes local passwords beside company login. Use {_VERIFIER_AUTH}."
            )
        elif not (any_password or _api_login(host) in backends):
            refuse("api", "auth_backends", f"the proof of lineage logs in with a password. Add {_api_login(host)}.")


def _check_taken_over(host: Host) -> None:
    """Options that are the user's to set, until the variable for them is used."""
    given = {name: f"airflow_env.{name}" for name in user_environment(host)}
    given |= {"AIRFLOW__{}__{}".format(*key).upper(): f"airflow_config.{'.'.join(key)}" for key in user_options(host)}
    for setting in (remote_logs, secrets_backend):
        for name, where in given.items():
            if host[setting.VARIABLE] and re.fullmatch(setting.TAKES_OVER, name):
                host.fault(f"{where} and {setting.VARIABLE} are both set, and would compete. Remove one.")


def _api_login(host: Host) -> str:
    return _VERIFIER_AUTH if host["airflow_ldap"] or host["airflow_oidc"] else _BASIC_AUTH


def _version_3(host: Host, logs: str) -> dict[str, Document]:
    remote = api_host(host)
    api = {"host": addresses.LOOPBACK, "port": host["airflow_port"], "base_url": public_url(host)}
    execution = f"{local_url(host)}/execution"
    if remote:
        own = gateway.url(host.stack.host(remote), "airflow") + urlsplit(execution).path
        execution = _url(host, "airflow_execution_api_url") or own
        api["ssl_ca_file"] = str(paths.AIRFLOW_TRUST)
    return {
        "core": {
            "auth_manager": _COMPANY_LOGIN if host["airflow_ldap"] or host["airflow_oidc"] else _FAB,
            "execution_api_server_url": f"{execution}/",
        },
        "api": api,
        "fab": {"config_file": f"{paths.AIRFLOW_CONFIG}/webserver_config.py", "enable_proxy_fix": True},
        "dag_processor": {"refresh_interval": 10},
        "logging": {"dag_processor_child_process_log_directory": f"{logs}/dag_processor"},
        # Running tasks must outlast a restart of the webserver.
        "workers": {"execution_api_retries": 10, "execution_api_retry_wait_max": 15},
    }


def _version_2(host: Host, logs: str) -> dict[str, Document]:
    return {
        "api": {"auth_backends": f"{_api_login(host)},{_SESSION_AUTH}"},
        "webserver": {
            "web_server_host": addresses.LOOPBACK,
            "web_server_port": host["airflow_port"],
            "base_url": public_url(host),
            "config_file": f"{paths.AIRFLOW_CONFIG}/webserver_config.py",
            "enable_proxy_fix": True,
            "workers": 2,
        },
        "scheduler": {"dag_dir_list_interval": 10, "child_process_log_directory": f"{logs}/scheduler"},
        "logging": {"dag_processor_manager_log_location": f"{logs}/dag_processor_manager/manager.log"},
    }


def _smtp(host: Host) -> dict[str, Document]:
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


def _metrics(host: Host) -> dict[str, Document]:
    block = host["airflow_metrics"]
    if metrics.has_airflow(host):
        ours: Document = {"statsd_on": True, "statsd_prefix": "airflow", "statsd_influxdb_enabled": True}
        ours |= {"statsd_host": addresses.LOOPBACK, "statsd_port": host.within("lineage_metrics_statsd_port", 1, 65535)}
        return {"metrics": ours | ({"timer_unit_consistency": True} if release.major(host) == 2 else {})}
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


def log_folders(host: Host) -> list[str]:
    """The folders that Airflow logs to. The first is that of the tasks' logs."""
    effective, major = options(host) | _chosen(host), release.major(host)
    found = []
    for key in (*_LOG_FOLDERS[major], *_LOG_FILES[major]):
        where = f"Airflow's option {'.'.join(key)}"
        path = host.host_path(where, effective[key])
        found.append(posixpath.dirname(path) if key in _LOG_FILES[major] else path)
        if _SYSTEM_FOLDERS.fullmatch(found[-1]):
            host.fault(
                f"{where} puts logs in {found[-1]}, which Airflow cannot have to itself. "
                "Name a folder of their own, such as /srv/airflow-logs."
            )
        if not path.startswith("/") or _SYSTEM_FOLDERS.fullmatch(found[-1]):
            return [str(paths.AIRFLOW_LOGS)]
    return [path for path in dict.fromkeys(found) if not path.startswith(f"{found[0]}/")]
