"""Tries the task logs' bucket and the secrets backend. Airflow itself only logs their failures, and goes on."""

import threading
import uuid
from collections.abc import Callable
from typing import Any

from lineage_agent.base.masking import mask_text, secrets_in
from lineage_agent.errors import AgentError

PATIENCE_SECONDS = 45
_NAME = "lineage_stack_check"
_ADVICE = {
    "CERTIFICATE_VERIFY_FAILED": "If a private CA signed the server's certificate, name it in stack_ca_cert.",
    "Unable to locate credentials": "Give access_key and secret_key, or give the host a role.",
    "Vault Authentication Error": "The token is wrong or has expired, or its policy does not allow reading there.",
}


def backend_errors() -> dict[str, str]:
    """For the import test, since a DAG that reads a failing backend only says that its secret does not exist."""
    try:
        secrets_backend()
    except AgentError as error:
        return {"The likely cause": str(error)}
    return {}


def secrets_backend() -> None:
    """Asks for a connection and a variable that do not exist. Only a backend that accepts the login says so."""
    from airflow.configuration import conf, get_custom_secret_backend

    ask = {"SecretsManagerBackend": _ask_aws, "VaultBackend": _ask_vault}
    if question := ask.get(conf.get("secrets", "backend", fallback="").rpartition(".")[2]):
        arguments: Any = conf.getjson("secrets", "backend_kwargs", fallback=None) or {}
        failure = "Airflow cannot read from its secrets backend. Check airflow_secrets_backend."
        _attempt(lambda: question(get_custom_secret_backend()), failure, list(secrets_in(arguments)))


def _ask_aws(backend: Any) -> None:
    for prefix in (backend.connections_prefix, backend.variables_prefix):
        if prefix is None:
            continue
        try:
            answer = backend.client.get_secret_value(SecretId=f"{prefix}{backend.sep}{_NAME}" if prefix else _NAME)
        except backend.client.exceptions.ResourceNotFoundException:
            continue
        if "ARN" not in answer:
            raise AgentError(f"{backend.client.meta.endpoint_url} does not answer as Secrets Manager does.")


def _ask_vault(backend: Any) -> None:
    client, mount = backend.vault_client.client, backend.mount_point
    if not client.is_authenticated():
        raise AgentError(f"{client.url} refuses the token, or is not Vault. The token may have expired.")
    if not mount:  # each id then names its own
        return
    # A wrong mount or version answers as a missing secret does. Any token that may read a mount may ask this.
    found = client.adapter.get(f"/v1/sys/internal/ui/mounts/{mount}", raise_exception=False)
    if not isinstance(found, dict) or found["data"]["type"] not in ("kv", "generic"):
        raise AgentError(f"Vault has no KV engine at the mount {mount}, or the login's policy allows nothing there.")
    version = int((found["data"].get("options") or {}).get("version", 1))
    if version != int(backend.kv_engine_version):
        raise AgentError(f"The KV engine at {mount} has version {version}. Set options.kv_engine_version to that.")
    backend.get_connection(_NAME)
    backend.get_variable(_NAME)


def remote_logs(host: str) -> None:
    """Makes the requests with which Airflow writes and reads a log."""
    from airflow.configuration import conf
    from airflow.exceptions import AirflowNotFoundException
    from airflow.providers.amazon.aws.hooks.s3 import S3Hook

    folder, name = (conf.get("logging", option) for option in ("remote_base_log_folder", "remote_log_conn_id"))
    try:
        connection = S3Hook.get_connection(name)
    except AirflowNotFoundException:
        # The hook would go on with the host's own credentials, to AWS.
        raise AgentError(
            f"airflow_remote_logs.connection is {name}, and Airflow has no such connection. "
            "Declare it in airflow_connections, or store it in the secrets backend."
        ) from None
    bucket, key = S3Hook.parse_s3_url(f"{folder}/{_NAME}/{host}.log")
    encryption = {"ServerSideEncryption": "AES256"} if conf.getboolean("logging", "encrypt_s3_logs") else {}
    text = f"lineage.stack has checked that Airflow can keep logs here. {uuid.uuid4()}\n".encode()

    def write_and_read() -> None:
        client = S3Hook(aws_conn_id=name).get_conn()
        client.put_object(Bucket=bucket, Key=key, Body=text, **encryption)
        client.list_objects_v2(Bucket=bucket, Prefix=key)
        if client.get_object(Bucket=bucket, Key=key)["Body"].read() != text:
            raise AgentError(f"{client.meta.endpoint_url} does not give back what was written to it.")

    secrets = [connection.login, connection.password, *secrets_in(connection.extra_dejson)]
    failure = f"Airflow cannot keep task logs in {folder}. Check airflow_remote_logs."
    _attempt(write_and_read, failure, [secret for secret in secrets if secret])


def _attempt(work: Callable[[], None], failure: str, secrets: list[str]) -> None:
    """In a thread, since the clients would try a silent server for minutes."""
    causes: list[str] = []

    def guarded() -> None:
        try:
            work()
        except Exception as error:
            causes.append(str(error) if isinstance(error, AgentError) else f"{type(error).__name__}: {error}")

    thread = threading.Thread(target=guarded, daemon=True)
    thread.start()
    thread.join(PATIENCE_SECONDS)
    if thread.is_alive():
        causes.append(f"No answer came within {PATIENCE_SECONDS} s. Check the endpoint, and the firewalls before it.")
    if causes:
        advice = [text for sign, text in _ADVICE.items() if sign in causes[0]]
        raise AgentError(
            "\n".join([f"{failure} What was live stays live.", mask_text(causes[0], secrets)[:600], *advice])
        )
