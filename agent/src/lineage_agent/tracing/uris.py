"""The namespace and name of the dataset at a URI, as OpenLineage's naming rules and Airflow's providers give them."""

import re
from urllib.parse import unquote, urlsplit

_SCHEMES = {"postgresql": "postgres", "mariadb": "mysql", "gcs": "gs", "s3a": "s3", "s3n": "s3"}
_PORTS = {"postgres": 5432, "mysql": 3306, "mssql": 1433, "oracle": 1521, "redshift": 5439, "trino": 8080, "sftp": 22}
_DATABASES = {"postgres", "mysql", "mssql", "oracle", "redshift", "trino", "snowflake", "databricks"}
# In these, what stands before the @ is a container.
_AZURE = {"abfs", "abfss", "wasb", "wasbs"}
_IPV6 = re.compile(r"(\w+://)\[?([\da-f]*:[\da-f]*:[\da-f:.]*?)\]?(:\d+)", re.IGNORECASE)


def database_namespace(namespace: str) -> str:
    """An IPv6 address is spelt bare, as by dbt. Hooks percent-encode it, and Marquez stores no bracket."""
    found = _IPV6.fullmatch(unquote(namespace))
    return "".join(found.groups()).lower() if found else namespace


def dataset_name(uri: str) -> tuple[str, str]:
    parts = urlsplit(uri)
    scheme, path = _SCHEMES.get(parts.scheme, parts.scheme), parts.path
    server = parts.netloc if scheme in _AZURE else parts.netloc.rpartition("@")[2]
    if scheme in _PORTS and not server.rpartition(":")[2].isdigit():
        server = f"{server.rstrip(':')}:{_PORTS[scheme]}"
    if scheme == "file":
        return (f"file://{server}" if server else "file", path) if path.strip("/") else ("file", f"/{server}")
    if scheme == "bigquery":
        return "bigquery", ".".join([server, *path.strip("/").split("/")])
    if scheme in _DATABASES:
        # SQL Server's instance, which may come first, is no part of a name.
        return database_namespace(f"{scheme}://{server}"), ".".join(path.strip("/").split("/")[-3:]) or "/"
    return f"{'file' if scheme == 'sftp' else scheme}://{server}", path.lstrip("/") or "/"
