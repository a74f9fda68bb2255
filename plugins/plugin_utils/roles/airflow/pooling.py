"""Whether Airflow's processes reach their database through PgBouncer."""

from dataclasses import dataclass
from functools import lru_cache

from ....module_utils.host import paths
from ...inventory import addresses
from ...inventory.hosts import Host, Stack
from ...model import databases
from . import config, release

OPTION = "sql_alchemy_conn_of_units"  # the file beside those of Airflow's secret options
ENVIRONMENT = f"AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_CMD=cat {paths.AIRFLOW_SECRETS}/{OPTION}"

# A process has a pool of up to 15. A scheduler's host has three processes, and a webserver two pools.
_OF_SCHEDULER, _OF_WEBSERVER = 45, 30
# For superusers, backups, the monitor and the reconciler, which do not go through PgBouncer.
_RESERVE = 20
_POSTGRESQL_DEFAULT = 100
_USUAL_SIZE, _LEAST_SIZE = 100, 5


@dataclass(frozen=True)
class Pool:
    size: int
    demand: int  # the connections that Airflow's processes could open


@lru_cache
def pool(stack: Stack) -> Pool | None:
    topology = stack.topology
    if not topology.schedulers:
        return None
    first = topology.first_scheduler
    of_servers = _OF_SCHEDULER * len(topology.schedulers) + _OF_WEBSERVER * len(topology.webservers)
    of_tasks, limit = _of_tasks(stack), _limit(stack)
    # An external server of unknown size is taken to have room for the servers, and the default besides.
    room = limit - _RESERVE if limit else of_servers + _POSTGRESQL_DEFAULT
    needed = bool(of_tasks) and of_servers + of_tasks > room
    if not (needed if first["pgbouncer_enabled"] is None else first["pgbouncer_enabled"]):
        return None
    fitting = (limit or _POSTGRESQL_DEFAULT) // 2
    size = first.positive("pgbouncer_pool_size") or max(min(_USUAL_SIZE, fitting), _LEAST_SIZE)
    return Pool(size, of_servers + of_tasks)


def _of_tasks(stack: Stack) -> int:
    """Celery stores each slot's results in the database. Airflow 2's tasks also open two connections of their own."""
    topology = stack.topology
    own = 2 if release.major(topology.first_scheduler) == 2 else 0
    if topology.celery:
        return (own + 1) * stack.worker_slots
    slots = config.options(topology.first_scheduler)["core", "parallelism"] if own else ""
    return own * len(topology.schedulers) * (int(slots) if slots.isdecimal() else 0)


def _limit(stack: Stack) -> int:
    """0 if it is unknown."""
    topology = stack.topology
    if not topology.database:
        return int(topology.first_scheduler["airflow_database"]["max_connections"] or 0)
    if topology.first_scheduler["airflow_database"]["max_connections"]:
        stack.fault("airflow_database.max_connections is for an external server. Set it in postgresql_config instead.")
    return databases.max_connections(stack.host(topology.database))


def login(host: Host, direct: databases.Login) -> databases.Login | None:
    topology = host.stack.topology
    if not pool(host.stack):
        return None
    address = host.stack.host(topology.secrets_host).address if topology.multi_host else addresses.LOOPBACK
    return {
        "host": address,
        "port": topology.first_scheduler["pgbouncer_port"],
        "dbname": "airflow",  # whatever the server calls it
        "user": direct["user"],
        "password": direct["password"],
        **databases.tls_within(host),
    }
