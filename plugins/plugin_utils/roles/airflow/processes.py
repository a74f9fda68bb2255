"""Airflow's files and processes, once its secrets are known."""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any

from ....module_utils.host.masking import is_secret_name, mask_text
from ...inventory import addresses
from ...inventory.hosts import Host
from ...model import paths
from . import code, config, content, database, login, provider, release, services

_MAY_HOLD_SECRETS = ("_key", "_kwargs", "_args", "headers")
# The parts of the agent that stay in the memory of Airflow's processes. Each task imports the rest anew.
RESIDENT = (
    "errors.py",
    *(f"base/{name}.py" for name in ("events", "files", "masking")),
    "transport.py",
    "airflow_lineage/extractor.py",
    "airflow_lineage/secrets.py",
    "spool/writer.py",
    *(f"delivery/spool/{name}.py" for name in ("layout", "ledger", "names", "open_runs")),
    *(f"airflow_admin/{name}.py" for name in ("address", "auth", "garbage", "launch")),
)
# These stay only where they are used: for direct delivery, company login and a cluster's task logs.
_RESIDENT_TLS = ("base/web.py", "base/requests_tls.py")
_SHARED_WEB_OPTIONS = ("base_url", "ssl_ca_file", "client_ssl_cert", "client_ssl_key", "client_use_public_certs")


def runtime(host: Host, keys: dict[str, Any], gateway: dict[str, Any], api: dict[str, Any]) -> dict[str, Any]:
    """``keys``, ``gateway`` and ``api`` were read from the hosts of the secrets, of Marquez and of the webserver."""
    values = keys["secrets"]
    logins = database.logins(host, values)
    fernet_keys = [values["airflow_fernet_key"], *keys["earlier"].get("airflow_fernet_key", [])]
    generated = _generated(host, values, logins["metadata"], fernet_keys)
    options = config.options(host)
    hidden = {key: value for key, value in options.items() if _needs_environment(key, value)}
    public = {key: value for key, value in options.items() if key not in hidden}
    public |= {(section, f"{option}_cmd"): f"cat {paths.SECRETS}/{option}" for section, option in generated}
    environment = _environment(host, logins["canary"]) | _as_variables(hidden)
    environment |= _user_environment(host, environment)

    sections: dict[str, dict[str, str]] = {}
    for (section, option), value in sorted(public.items()):
        sections.setdefault(section, {})[option] = value
    return {
        "sections": sections,
        "secret_files": [{"name": option, "content": value} for (_, option), value in generated.items()],
        "environment": environment,
        "candidate_environment": _as_variables(options | generated) | environment,
        "openlineage": provider.client_config(host, gateway),
        "login": login.flask_settings(host),
        "ldap_ca": login.ca_cert(host),
        "trust": _trust(host, keys, api),
        "database": logins | {"fernet_keys": fernet_keys},
        "adopt": host["airflow_adopt"],
        "content": content.declared(host, values),
        "canary_manifest": code.canary_manifest(host),
        "declared": content.variables_in_use(host),
        "applied": _applied(host, options),
        "units": [unit | _restart_causes(host, unit["service"], public) for unit in services.units(host)],
    }


def _applied(host: Host, options: config.Options) -> list[dict[str, str]]:
    """What reaches beyond airflow.cfg and airflow.env, to other roles or hosts. The tag config may not change it."""
    found = {
        "airflow_port": host["airflow_port"],
        "airflow_url": config.public_url(host),
        "airflow_executor": options["core", "executor"],
        "airflow_database": database.metadata(host),
        "airflow_smtp": host["airflow_smtp"],
        "airflow_lineage": provider.lineage(host),
        "airflow_config": {
            "ports": {port.variable: port.number for port in services.ports(host) if port.variable != "airflow_port"},
            "logs": config.log_folders(host),
        },
    }
    texts = {name: json.dumps(value, sort_keys=True, default=str) for name, value in found.items()}
    return [{"name": name, "content": hashlib.sha256(text.encode()).hexdigest() + "\n"} for name, text in texts.items()]


def _generated(host: Host, values: dict[str, str], metadata: dict[str, Any], fernet_keys: list[str]) -> config.Options:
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
    named = config.is_sensitive(*key) or is_secret_name(key[1]) or key[1].endswith(_MAY_HOLD_SECRETS)
    return fragile or named or mask_text(value) != value


def _as_variables(options: config.Options) -> dict[str, str]:
    named = {f"AIRFLOW__{key[0].replace('.', '_')}__{key[1]}".upper(): value for key, value in options.items()}
    return {name: value for name, value in named.items() if re.fullmatch(r"\w+", name)}


def _environment(host: Host, canary: dict[str, Any]) -> dict[str, str]:
    found = {
        "AIRFLOW_HOME": paths.HOME,
        "AIRFLOW_CONFIG": f"{paths.CONFIG}/airflow.cfg",
        "HOME": paths.HOME,
        "LANG": "C.UTF-8",
        "PATH": f"{paths.RELEASE}/bin:/usr/local/bin:/usr/bin:/bin",
        "PYTHONPATH": f"{paths.CODE}/config:{paths.CODE}/modules:{paths.AGENT}",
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
    return found


def _user_environment(host: Host, ours: dict[str, str]) -> dict[str, str]:
    found = config.user_environment(host)
    # Without our entries in these two, Airflow and its transport would not be found.
    return found | {name: f"{ours[name]}:{found[name]}" for name in ("PATH", "PYTHONPATH") if name in found}


def _trust(host: Host, keys: dict[str, Any], api: dict[str, Any]) -> str:
    found = [database.metadata(host)["ca_cert"], keys.get("ca_cert") if host.stack.topology.multi_host else None]
    if remote := config.api_host(host):
        server = host.stack.host(remote)
        own = server["gateway_tls"]
        found.append(server.certificates("gateway_tls.ca_cert", own["ca_cert"]) if own["cert"] else api.get("ca_cert"))
        found.append(host.certificates("stack_ca_cert", host["stack_ca_cert"]) if own["cert"] else None)
    return "".join(dict.fromkeys(pem for pem in found if pem))


def _restart_causes(host: Host, service: str, options: config.Options) -> dict[str, Any]:
    read = sorted((*key, value) for key, value in options.items() if _only_reader(*key) in (None, service))
    watch = [paths.RELEASE, paths.SECRETS, paths.TRUST]
    watch += [f"{paths.AGENT}/lineage_agent/{name}" for name in (*RESIDENT, *_also_resident(host, service))]
    watch += [f"{paths.CONFIG}/{name}" for name in ("airflow.env", "openlineage.yml")]
    watch += [f"{paths.CODE}/.digests/{part}" for part in ("plugins", "modules", "config")]
    if service == "webserver":
        watch += [f"{paths.CONFIG}/{name}" for name in ("webserver_config.py", "login.json", "ldap-ca.pem")]
    return {"watch": watch, "digest": hashlib.sha256(json.dumps(read).encode()).hexdigest()}


def _also_resident(host: Host, service: str) -> list[str]:
    found = ["delivery/direct.py"] if provider.lineage(host)["delivery"] == "direct" else []
    if services.serves_logs(host):
        found.append("airflow_admin/log_tls.py")
    if service == "webserver" and (host["airflow_ldap"] or host["airflow_oidc"]):
        found += ["airflow_admin/api_auth.py", "airflow_admin/oidc.py"]
    return [*found, *_RESIDENT_TLS] if found else []


def _only_reader(section: str, option: str) -> str | None:
    if section in ("api", "webserver", "fab") and option not in _SHARED_WEB_OPTIONS and "secret_key" not in option:
        return "webserver"
    if section == "celery" and option.startswith("worker_"):
        return "worker"
    return "triggerer" if section == "triggerer" and "threshold" not in option else None
