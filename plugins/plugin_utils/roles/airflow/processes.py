"""Airflow's files and processes, once its secrets are known."""

import hashlib
import json
import re
from typing import TypedDict

from ....module_utils.host import paths
from ....module_utils.host.masking import is_secret_name, mask_text
from ...inventory import addresses
from ...inventory.hosts import Host
from ...model import databases, lineage, secrets
from ...model.role import Document
from . import (
    catalog,
    code,
    config,
    content,
    database,
    dbt,
    login,
    pooling,
    provider,
    release,
    remote_logs,
    secrets_backend,
    services,
)

_MAY_HOLD_SECRETS = ("_key", "_kwargs", "_args", "headers")
# The parts of the agent that stay in the memory of Airflow's processes. Each task imports the rest anew.
RESIDENT = (
    "errors.py",
    *(f"base/{name}.py" for name in ("events", "files", "folder", "masking")),
    "transport.py",
    *(f"airflow_lineage/{name}.py" for name in ("extractor", "secrets", "startup", "patching", "task_events")),
    *(f"airflow_lineage/{name}.py" for name in ("run_ids", "run_notes")),
    "spool/writer.py",
    *(f"delivery/spool/{name}.py" for name in ("layout", "ledger", "names", "open_runs")),
    *(f"airflow_admin/{name}.py" for name in ("address", "auth", "garbage", "launch")),
)
# These stay only where they are used: for direct delivery, company login and a cluster's task logs.
_RESIDENT_TLS = ("base/web.py", "base/requests_tls.py")
_RECONCILER = ("airflow_rows", "comparison", "ends", "ids", "ledger", "outcomes", "rounds", "sender", "service")
_SHARED_WEB_OPTIONS = ("base_url", "ssl_ca_file", "client_ssl_cert", "client_ssl_key", "client_use_public_certs")


class Runtime(TypedDict):
    sections: dict[str, dict[str, str]]
    secret_files: list[dict[str, str]]
    environment: dict[str, str]
    candidate_environment: dict[str, str]
    openlineage: provider.Client
    login: Document
    ldap_ca: str | None
    trust: str
    database: Document
    pooled: Document | None
    adopt: bool
    content: content.Content
    declared: list[str]
    applied: list[dict[str, str]]
    units: list[services.Unit]


def runtime(host: Host, keys: secrets.Fetched, gateway: secrets.Fetched, api: secrets.Fetched) -> Runtime:
    """``keys``, ``gateway`` and ``api`` were read from the hosts of the secrets, of Marquez and of the webserver."""
    values = keys["secrets"]
    logins = database.logins(host, values)
    fernet_keys = [values["airflow_fernet_key"], *keys["earlier"].get("airflow_fernet_key", [])]
    generated = _generated(host, values, logins["metadata"], fernet_keys)
    options = config.options(host)
    hidden = {key: value for key, value in options.items() if _needs_environment(key, value)}
    public = {key: value for key, value in options.items() if key not in hidden}
    public |= {(section, f"{option}_cmd"): f"cat {paths.AIRFLOW_SECRETS}/{option}" for section, option in generated}
    environment = _environment(host, logins["canary"]) | _as_variables(hidden)
    environment |= _user_environment(host, environment)

    pooled = pooling.login(host, logins["metadata"])
    files = {option: value for (_, option), value in generated.items()}
    # It is there without PgBouncer too, for the units that a rollback puts back.
    files[pooling.OPTION] = database.url("postgresql+psycopg2", pooled or logins["metadata"])

    sections: dict[str, dict[str, str]] = {}
    for (section, option), value in sorted(public.items()):
        sections.setdefault(section, {})[option] = value
    return {
        "sections": sections,
        "secret_files": [{"name": option, "content": value} for option, value in files.items()],
        "environment": environment,
        "candidate_environment": _as_variables(options | generated) | environment,
        "openlineage": provider.client_config(host, gateway),
        "login": login.flask_settings(host),
        "ldap_ca": login.ca_cert(host),
        "trust": _trust(host, keys, api),
        "database": {**logins, "fernet_keys": fernet_keys},
        "pooled": {**logins, "metadata": pooled, "fernet_keys": []} if pooled else None,
        "adopt": host["airflow_adopt"],
        "content": content.declared(host, values),
        "declared": content.variables_in_use(host),
        "applied": _applied(host, options),
        "units": [_with_restart_causes(host, unit, public) for unit in services.units(host)],
    }


def _applied(host: Host, options: config.Options) -> list[dict[str, str]]:
    """What reaches beyond airflow.cfg and airflow.env, to other roles or hosts. The tag config may not change it."""
    found = {
        "airflow_port": host["airflow_port"],
        "airflow_url": config.public_url(host),
        "airflow_executor": options["core", "executor"],
        "airflow_database": databases.airflow(host),
        "airflow_smtp": host["airflow_smtp"],
        "airflow_lineage": lineage.of_airflow(host),
        "airflow_config": {
            "ports": {port.variable: port.number for port in services.ports(host) if port.variable != "airflow_port"},
            "logs": config.log_folders(host),
            # These need a provider, and a test before they go live.
            **{name: host[name] for name in (remote_logs.VARIABLE, secrets_backend.VARIABLE) if host[name]},
        },
    }
    texts = {name: json.dumps(value, sort_keys=True, default=str) for name, value in found.items()}
    return [{"name": name, "content": hashlib.sha256(text.encode()).hexdigest() + "\n"} for name, text in texts.items()]


def _generated(host: Host, values: dict[str, str], metadata: databases.Login, fernet_keys: list[str]) -> config.Options:
    """Options that Airflow reads from a command's output, the one source in which it expands nothing."""
    found = {
        ("core", "fernet_key"): ",".join(fernet_keys),
        ("database", "sql_alchemy_conn"): database.url("postgresql+psycopg2", metadata),
    }
    if release.major(host) == 3:
        # Airflow would derive an asyncpg URL, and asyncpg takes none of libpq's TLS parameters.
        found["database", "sql_alchemy_conn_async"] = database.url("postgresql+psycopg_async", metadata)
        found["api_auth", "jwt_secret"] = values["airflow_jwt_secret"]
    found["api" if release.major(host) == 3 else "webserver", "secret_key"] = values["airflow_api_secret"]
    if host.stack.topology.celery:
        found["celery", "broker_url"] = database.broker_url(host, values["redis_password"])
    return found


def _needs_environment(key: tuple[str, str], value: str) -> bool:
    """Secrets stay out of airflow.cfg and its diff. So does text that an INI file would not give back unchanged."""
    if not _as_variables({key: value}):
        return False
    fragile = value != value.strip() or len(value.splitlines()) > 1
    named = catalog.is_sensitive(key) or is_secret_name(key[1]) or key[1].endswith(_MAY_HOLD_SECRETS)
    return fragile or named or mask_text(value) != value


def _as_variables(options: config.Options) -> dict[str, str]:
    named = {f"AIRFLOW__{key[0].replace('.', '_')}__{key[1]}".upper(): value for key, value in options.items()}
    return {name: value for name, value in named.items() if re.fullmatch(r"\w+", name)}


def _environment(host: Host, canary: databases.Login) -> dict[str, str]:
    commands = f"{paths.AIRFLOW_DBT_COMMANDS}:" if dbt.wanted(host) else ""
    found = {
        "AIRFLOW_HOME": str(paths.AIRFLOW_HOME),
        "AIRFLOW_CONFIG": str(paths.AIRFLOW_CFG),
        "HOME": str(paths.AIRFLOW_HOME),
        "LANG": "C.UTF-8",
        "PATH": f"{commands}{paths.AIRFLOW_RELEASE}/bin:/usr/local/bin:/usr/bin:/bin",
        "PYTHONPATH": code.python_path(host),
        "LINEAGE_STACK_ADDRESS": addresses.bracketed(host.address),
        "AIRFLOW_CONN_LINEAGE_CANARY": database.url("postgres", canary),
    }
    if services.serves_logs(host):
        found["LINEAGE_STACK_LOG_TLS"] = "1"
    if smtp := host["airflow_smtp"]:
        extra = {
            "from_email": smtp["sender"],
            "disable_tls": smtp["security"] != "starttls",
            "disable_ssl": smtp["security"] != "tls",
        }
        server = {"conn_type": "smtp", "host": smtp["host"], "port": smtp["port"], "extra": extra}
        found["AIRFLOW_CONN_SMTP_DEFAULT"] = json.dumps(server | {"login": smtp["user"], "password": smtp["password"]})
    return found | remote_logs.environment(host)


def _user_environment(host: Host, ours: dict[str, str]) -> dict[str, str]:
    found = config.user_environment(host)
    # Without our entries in these two, Airflow and its transport would not be found.
    return found | {name: f"{ours[name]}:{found[name]}" for name in ("PATH", "PYTHONPATH") if name in found}


def _trust(host: Host, keys: secrets.Fetched, api: secrets.Fetched) -> str:
    found = [databases.airflow(host)["ca_cert"], keys.get("ca_cert") if host.stack.topology.multi_host else None]
    if remote := config.api_host(host):
        server = host.stack.host(remote)
        own = server["gateway_tls"]
        found.append(server.certificates("gateway_tls.ca_cert", own["ca_cert"]) if own["cert"] else api.get("ca_cert"))
        found.append(host.certificates("stack_ca_cert", host["stack_ca_cert"]) if own["cert"] else None)
    return "".join(dict.fromkeys(pem for pem in found if pem))


def _with_restart_causes(host: Host, unit: services.Unit, options: config.Options) -> services.Unit:
    service = unit["service"]
    read = sorted((*key, value) for key, value in options.items() if _only_reader(*key) in (None, service))
    watch = [str(paths.AIRFLOW_RELEASE), str(paths.AIRFLOW_SECRETS), str(paths.AIRFLOW_TRUST)]
    watch += [f"{paths.AGENT_SOURCE}/lineage_agent/{name}" for name in (*RESIDENT, *_also_resident(host, service))]
    watch += [f"{paths.AIRFLOW_CONFIG}/{name}" for name in ("airflow.env", "openlineage.yml")]
    watch += [f"{paths.AIRFLOW_CODE}/.digests/{part}" for part in ("plugins", "modules", "config")]
    if service == "webserver":
        watch += [f"{paths.AIRFLOW_CONFIG}/{name}" for name in ("webserver_config.py", "login.json", "ldap-ca.pem")]
    return unit | {"watch": watch, "digest": hashlib.sha256(json.dumps(read).encode()).hexdigest()}


def _also_resident(host: Host, service: str) -> list[str]:
    found = ["delivery/direct.py"] if lineage.of_airflow(host)["delivery"] == "direct" else []
    if services.serves_logs(host):
        found.append("airflow_admin/log_tls.py")
    if service == "webserver" and (host["airflow_ldap"] or host["airflow_oidc"]):
        found += ["airflow_admin/api_auth.py", "airflow_admin/oidc.py"]
    found += _RESIDENT_TLS if found else ()
    return [*found, *(f"reconciling/{name}.py" for name in _RECONCILER)] if service == services.RECONCILER else found


def _only_reader(section: str, option: str) -> str | None:
    if section in ("api", "webserver", "fab") and option not in _SHARED_WEB_OPTIONS and "secret_key" not in option:
        return "webserver"
    if section == "celery" and option.startswith("worker_"):
        return "worker"
    return "triggerer" if section == "triggerer" and "threshold" not in option else None
