"""How Airflow reaches its databases and its broker."""

from urllib.parse import quote, urlencode

from ...inventory import addresses
from ...inventory.hosts import Host
from ...model import databases


def logins(host: Host, values: dict[str, str]) -> dict[str, databases.Login]:
    """Of the metadata database and of the canary's."""
    db = databases.airflow(host)
    own = databases.login(db, db["tls"], values["airflow_db_password"])
    canary = own | {"dbname": db["canary_name"]}
    if not db["external"]:
        canary |= {"user": "lineage_canary", "password": values["airflow_canary_password"]}
    return {"metadata": own, "canary": canary}


def url(scheme: str, login: databases.Login) -> str:
    query = urlencode({key: value for key, value in login.items() if key.startswith("ssl")})
    credentials = f"{quote(login['user'], safe='')}:{quote(login['password'], safe='')}"
    server = f"{addresses.bracketed(login['host'])}:{login['port']}"
    return f"{scheme}://{credentials}@{server}/{login['dbname']}?{query}"


def broker_url(host: Host, password: str) -> str:
    topology = host.stack.topology
    server = host.stack.host(topology.secrets_host)
    scheme, address = ("rediss", server.address) if topology.multi_host else ("redis", addresses.LOOPBACK)
    return f"{scheme}://:{quote(password, safe='')}@{addresses.bracketed(address)}:{server['redis_port']}/0"
