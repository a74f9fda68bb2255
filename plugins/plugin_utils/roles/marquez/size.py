"""The JVM's heap and PostgreSQL's settings, from the host's memory and cores."""

from typing import TypedDict

from ...inventory.hosts import Host
from ...inventory.topology import GROUPS
from ...model import databases
from ...model.role import Document

# What producers take cannot be known, so beside them Marquez plans with this part of the memory.
_BESIDE_OTHERS = 4
_MANAGED = ("port", "listen_addresses", "unix_socket_directories", "data_directory", "config_file")
_DURABILITY = ("fsync", "synchronous_commit", "full_page_writes")
_DURABLE = ("on", "true", "yes", "1", "local", "remote_write", "remote_apply")
_UNITS_MB = {"m": 1, "g": 1024}


class Size(TypedDict):
    host_mb: int
    heap: str
    shm: str
    postgresql: Document


def size(host: Host, memory_mb: int, cores: int) -> Size:
    shared = any(host.is_in(group) for group in GROUPS if group != "marquez")
    budget = memory_mb // _BESIDE_OTHERS if shared else memory_mb
    heap = own_heap(host) or f"{_between(min(1024, memory_mb // 2), budget // 4, 4096)}m"
    # A heap that the user has made larger comes out of the database's share.
    rest = max(budget - int(heap[:-1]) * _UNITS_MB[heap[-1].lower()], 0)
    pool = host.positive("marquez_pool_size")
    buffers = _between(128, rest // 3, 16384)
    workers = max(cores // 2 if shared else cores, 1)
    settings: Document = {
        "max_connections": pool + 50,
        "shared_buffers": f"{buffers}MB",
        "effective_cache_size": f"{max(rest, 512)}MB",
        # Each connection of the pool may sort and hash several times over.
        "work_mem": f"{_between(4, rest // (16 * pool), 64)}MB",
        "maintenance_work_mem": f"{_between(64, rest // 16, 1024)}MB",
        "max_wal_size": f"{_between(1024, buffers, 2048)}MB",
        # Marquez's keys are random, so after each checkpoint nearly every insert logs whole pages.
        "checkpoint_timeout": "15min",
        "wal_compression": "on",
        "max_worker_processes": max(workers, 8),
        "max_parallel_workers": workers,
        "max_parallel_workers_per_gather": min(workers // 2, 4),
        "random_page_cost": 1.1,
        "jit": "off",
        # Its tables mostly grow, and the defaults wait for a tenth or a fifth of all history.
        "autovacuum_analyze_scale_factor": 0.02,
        "autovacuum_vacuum_scale_factor": 0.05,
    }
    return {
        "host_mb": memory_mb,
        "heap": heap,
        # Parallel queries share their hash tables through it.
        "shm": f"{_between(256, rest // 4, 4096)}m",
        "postgresql": settings | own_settings(host),
    }


def own_heap(host: Host) -> str | None:
    given, pattern = host["marquez_memory"], r"[1-9]\d*[mMgG]"
    return host.require("marquez_memory", given, pattern, "Write it as 512m or 2g.") if given else None


def own_settings(host: Host) -> Document:
    found = databases.server_settings(host, "marquez_db_config", dict.fromkeys(_MANAGED, "its container"))
    for name in _DURABILITY:
        if str(found.get(name, "on")).lower() not in _DURABLE:
            host.fault(
                f"marquez_db_config.{name} is {found[name]}, so a crash could lose events that Marquez has "
                "acknowledged. Remove it."
            )
    if found and host["marquez_database"]["host"]:
        host.fault("marquez_db_config is set, and marquez_database.host names an external server. Configure it there.")
    return found


def _between(low: int, value: int, high: int) -> int:
    return max(low, min(value, high))
