"""TLS for the task logs that the webserver fetches from a cluster's other hosts.

Every host has the key that signs those requests. A CA is derived from it, so no certificate has to be handed out.
"""

import importlib
import ipaddress
import os
import tempfile
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

_CA = "lineage.stack task logs"
_SERVER = "airflow.utils.serve_logs"
_fetching = ContextVar("fetching", default=False)


def ca_certificate(secret: str) -> str:
    key = _ca_key(secret)
    builder = _certificate(_CA, key).add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
    return builder.sign(key, None).public_bytes(serialization.Encoding.PEM).decode()


def server_identity(secret: str, names: set[str]) -> bytes:
    """A new key and its certificate, in PEM."""
    key, pem = Ed25519PrivateKey.generate(), serialization.Encoding.PEM
    known_as = x509.SubjectAlternativeName([_general_name(name.strip("[]")) for name in sorted(names)])
    certificate = _certificate("log server", key).add_extension(known_as, critical=False).sign(_ca_key(secret), None)
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)


def _ca_key(secret: str) -> Ed25519PrivateKey:
    seed = HKDF(hashes.SHA256(), length=32, salt=None, info=_CA.encode()).derive(secret.encode())
    return Ed25519PrivateKey.from_private_bytes(seed)


def _certificate(subject: str, key: Ed25519PrivateKey) -> x509.CertificateBuilder:
    """It never expires: a server keeps it for as long as it runs, and a new secret ends it."""
    issuer, name = (x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)]) for text in (_CA, subject))
    valid = datetime(2020, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, tzinfo=UTC)
    return x509.CertificateBuilder(issuer, name, key.public_key(), x509.random_serial_number(), *valid)


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name.encode("idna").decode())


def _secret() -> str:
    import airflow
    from airflow.configuration import conf

    return str(conf.get("webserver" if airflow.__version__.startswith("2.") else "api", "secret_key"))


@cache
def _stock_server() -> Callable[..., None]:
    server: Callable[..., None] = importlib.import_module(_SERVER).serve_logs
    return server


def secure_server() -> None:
    """For the launcher, before Airflow's command imports the function that it runs in a child process."""
    _stock_server()
    vars(importlib.import_module(_SERVER))["serve_logs"] = serve_logs


def serve_logs(*args: Any, **options: Any) -> None:
    from airflow.utils.net import get_hostname

    stock = _stock_server()
    # Gunicorn reads the file for each connection. It is in the unit's own /tmp, which goes when the unit stops.
    with tempfile.NamedTemporaryFile(prefix="log-server-", suffix=".pem", delete=False) as file:
        file.write(server_identity(_secret(), {os.environ["LINEAGE_STACK_ADDRESS"], get_hostname()}))
    module = vars(importlib.import_module(stock.__module__))
    if gunicorn := module.get("StandaloneGunicornApplication"):  # before Airflow 3.1
        extra = [module["GunicornOption"](name, file.name) for name in ("certfile", "keyfile")]
        module["StandaloneGunicornApplication"] = lambda app, given: gunicorn(app, [*given, *extra])
    else:
        module["uvicorn"].run = partial(module["uvicorn"].run, ssl_certfile=file.name)
    stock(*args, **options)


def secure_client() -> None:
    """For a plugin, since Airflow 2's webserver runs in processes that the launcher does not start."""
    from airflow.utils.log import file_task_handler

    stock = file_task_handler._fetch_logs_from_service

    def fetch(url: str, *args: Any, **options: Any) -> Any:
        _divert_requests()
        outer = _fetching.set(True)
        try:
            return stock(url.replace("http://", "https://", 1), *args, **options)
        finally:
            _fetching.reset(outer)

    file_task_handler._fetch_logs_from_service = fetch


@cache
def _divert_requests() -> None:
    """Airflow signs the request and sends it in one function, which takes no CA. Other callers notice nothing."""
    import requests

    from lineage_agent.base.requests_tls import TlsAdapter
    from lineage_agent.base.web import tls_context

    stock, context = requests.get, tls_context()
    context.load_verify_locations(cadata=ca_certificate(_secret()))

    def get(*args: Any, **options: Any) -> Any:
        if not _fetching.get():
            return stock(*args, **options)
        with requests.Session() as session:
            session.mount("https://", TlsAdapter(context))
            return session.get(*args, **options)

    requests.get = get
