"""Airflow's and Marquez's databases, and how a client reaches them."""

from typing import NotRequired, TypedDict

from ...module_utils.host import paths, platform
from ..inventory import addresses
from ..inventory.hosts import Host

MARQUEZ_CA = f"{paths.MARQUEZ_CONFIG}/db-ca.pem"
IN_MARQUEZ_DB = ("docker", "exec", "--interactive", "marquez-db")


class Tls(TypedDict):
    sslmode: str
    sslrootcert: NotRequired[str]


class Login(Tls):
    """libpq's parameters."""

    host: str
    port: int
    dbname: str
    user: str
    password: str


class Database(TypedDict):
    external: bool
    host: str  # empty for Marquez's own container
    port: int
    name: str
    user: str
    sslmode: str  # one that means the same to every client
    ca_cert: str | None  # its text


class AirflowDatabase(Database):
    canary_name: str
    tls: Tls


class NewDatabase(TypedDict):
    name: str
    user: str
    password: str


class Psql(TypedDict):
    psql: list[str]
    environment: dict[str, str]


def _database(host: Host, variable: str) -> Database:
    given = host[variable]
    for key in ("name", "user", "canary_name"):
        if key in given:
            advice = "Use up to 63 letters, digits, hyphens, dots, underscores and @."
            host.require(f"{variable}.{key}", given[key], r"[A-Za-z0-9_][A-Za-z0-9_.@-]{0,62}", advice)
    ca_cert = host.certificates(f"{variable}.ca_cert", given["ca_cert"])
    server = host.hostname(f"{variable}.host", given["host"]) if given["host"] else ""
    if given["host"] and not given["password"]:
        host.fault(f"{variable}.host names an external server, so {variable}.password is needed too.")
    # Given a CA, libpq verifies under "require" too. Marquez's driver does so only when the mode says it.
    sslmode = "verify-ca" if given["sslmode"] == "require" and ca_cert else given["sslmode"] or "verify-full"
    return {
        "external": bool(given["host"]),
        "host": server,
        "port": given["port"],
        "name": given["name"],
        "user": given["user"],
        "sslmode": sslmode,
        "ca_cert": ca_cert if sslmode.startswith("verify") else None,
    }


def marquez(host: Host) -> Database:
    return _database(host, "marquez_database")


def airflow(host: Host) -> AirflowDatabase:
    topology = host.stack.topology
    given, db = topology.first_scheduler["airflow_database"], _database(topology.first_scheduler, "airflow_database")
    if db["name"] == given["canary_name"]:
        host.fault("airflow_database.canary_name is the metadata database's name. The canary needs one of its own.")
    secured = tls(db, str(paths.AIRFLOW_TRUST))
    if topology.database:
        server = host.stack.host(topology.database)
        if db["port"] not in (5432, server["postgresql_port"]):
            host.fault("airflow_database.port is for an external server. Set postgresql_port instead.")
        db |= {"host": server.address if topology.multi_host else addresses.LOOPBACK, "port": server["postgresql_port"]}
        secured = tls_within(host)
    return {**db, "canary_name": given["canary_name"], "tls": secured}


def tls_within(host: Host) -> Tls:
    """For a server on Airflow's secrets host."""
    if host.stack.topology.multi_host:
        return Tls(sslmode="verify-full", sslrootcert=str(paths.AIRFLOW_TRUST))
    return Tls(sslmode="disable")


def max_connections(server: Host) -> int:
    """Of the stack's own PostgreSQL for Airflow."""
    topology = server.stack.topology
    default = 500 if server.name == topology.database and topology.multi_host else 200
    given = {str(name).lower(): value for name, value in server["postgresql_config"].items()}.get("max_connections")
    return int(server.convert("postgresql_config.max_connections", given, {"type": "int", "default": default}))


def tls(db: Database, ca_file: str) -> Tls:
    """For an external server. ``ca_file`` is where the host keeps the database's CA."""
    if not db["sslmode"].startswith("verify"):
        return {"sslmode": db["sslmode"]}
    return {"sslmode": db["sslmode"], "sslrootcert": ca_file if db["ca_cert"] else platform.TRUST_STORE}


def login(db: Database, secured: Tls, password: str) -> Login:
    return {
        "host": db["host"],
        "port": db["port"],
        "dbname": db["name"],
        "user": db["user"],
        "password": password,
        **secured,
    }


def environment(db: Database, password: str, ca_file: str) -> dict[str, str]:
    return {"PGPASSWORD": password} | {f"PG{name.upper()}": str(value) for name, value in tls(db, ca_file).items()}


def marquez_psql(host: Host) -> Psql:
    db = marquez(host)
    psql = ["psql", f"--username={db['user']}", f"--dbname={db['name']}"]
    if not db["external"]:
        return {"psql": [*IN_MARQUEZ_DB, *psql], "environment": {}}
    variables = environment(db, host["marquez_database"]["password"], MARQUEZ_CA) | {"PGCONNECT_TIMEOUT": "20"}
    return {"psql": [*psql, f"--host={db['host']}", f"--port={db['port']}"], "environment": variables}


def server_settings(host: Host, variable: str, managed: dict[str, str]) -> dict[str, object]:
    """A user's lines for postgresql.conf. ``managed`` says where those that are not theirs to set come from."""
    found: dict[str, object] = {}
    for name, value in host[variable].items():
        host.require(f"A key of {variable}", str(name), r"[A-Za-z_][A-Za-z0-9_.]*", "Write a setting's name.")
        name = str(name).lower()
        if name in managed:
            host.fault(f"{variable}.{name} is set by this collection, from {managed[name]}.")
        if value is None or isinstance(value, dict):
            host.fault(f"{variable}.{name} is empty or a mapping. Write one value, or a list.")
        found[name] = ", ".join(map(str, value)) if isinstance(value, list) else value
    return found
