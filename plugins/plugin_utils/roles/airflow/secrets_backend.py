"""airflow_secrets_backend: connections and variables from AWS Secrets Manager or Vault."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from ...inventory.hosts import Host
from ...model.role import Document
from . import endpoints

VARIABLE = "airflow_secrets_backend"
# The options and environment variables that it takes over, by their names in the environment.
TAKES_OVER = r"AIRFLOW__(SECRETS__|WORKERS__SECRETS_)BACKEND(_KWARG.*)?"
_KINDS = ("connections", "variables", "config")


@dataclass(frozen=True)
class _Backend:
    provider: str
    path: str
    keys: tuple[str, ...]
    arguments: Callable[[Host], Document]


def _aws(host: Host) -> Document:
    if not host[VARIABLE]["region"]:
        host.fault(f"{VARIABLE}.region is missing. Give the region of the secrets, such as eu-west-1.")
    key, secret = endpoints.pair(host, VARIABLE, "access_key", "secret_key")
    login = endpoints.present({"aws_access_key_id": key, "aws_secret_access_key": secret})
    return (
        {f"{kind}_prefix": f"{_path(host, 'prefix')}/{kind}" for kind in _KINDS} | endpoints.aws(host, VARIABLE) | login
    )


def _vault(host: Host) -> Document:
    given = host[VARIABLE]
    if not given["endpoint"]:
        host.fault(f"{VARIABLE}.endpoint is missing. Give Vault's address, such as https://vault.example.com:8200.")
    token, (role, secret) = (
        endpoints.key(host, VARIABLE, "token"),
        endpoints.pair(host, VARIABLE, "role_id", "secret_id"),
    )
    if token and role:
        host.fault(f"{VARIABLE} has both token and role_id. Keep one.")
    elif not (token or role or secret or "auth_type" in given["options"]):
        host.fault(f"{VARIABLE} has no login. Give token, or role_id and secret_id, or options.auth_type.")
    return {
        **{f"{kind}_path": f"{_path(host, 'prefix')}/{kind}" for kind in _KINDS},
        "url": endpoints.url(host, VARIABLE),
        "mount_point": _path(host, "mount") if given["mount"] else "secret",
        "auth_type": "approle" if role else "token",
        **endpoints.present({"token": token, "role_id": role, "secret_id": secret}),
        **endpoints.trust(host),
    }


def _path(host: Host, key: str) -> str:
    advice = "Write a path such as teams/data, in letters, digits and the signs . _ - = + @."
    return host.require(f"{VARIABLE}.{key}", host[VARIABLE][key].rstrip("/"), r"/?[\w.=+@-]+(/[\w.=+@-]+)*", advice)


_BACKENDS = {
    "aws": _Backend(
        endpoints.AMAZON,
        "airflow.providers.amazon.aws.secrets.secrets_manager.SecretsManagerBackend",
        ("region", "access_key", "secret_key"),
        _aws,
    ),
    "vault": _Backend(
        "apache-airflow-providers-hashicorp",
        "airflow.providers.hashicorp.secrets.vault.VaultBackend",
        ("mount", "token", "role_id", "secret_id"),
        _vault,
    ),
}


def _backend(host: Host) -> _Backend | None:
    return _BACKENDS.get(host[VARIABLE]["type"]) if host[VARIABLE] else None


def providers(host: Host) -> dict[str, str]:
    backend = _backend(host)
    return {backend.provider: VARIABLE} if backend else {}


def options(host: Host) -> dict[str, Document]:
    if not (backend := _backend(host)):
        return {}
    given = host[VARIABLE]
    for name, other in _BACKENDS.items():
        for key in other.keys:
            if given[key] and other is not backend:
                host.fault(f"{VARIABLE}.{key} is for the type {name}, and the type is {given['type']}. Remove it.")
    # Airflow expands $NAME in every option. In JSON, it does not see this spelling.
    arguments = json.dumps(backend.arguments(host) | given["options"]).replace("$", r"\u0024")
    return {"secrets": {"backend": backend.path, "backend_kwargs": arguments}}
