"""Keeps new tasks from starting until its input ends. Argument: a Celery worker, or none for LocalExecutor."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from lineage_agent.airflow_admin import store
from lineage_agent.base.answer import MARK

_SCHEDULER_CRITICAL_SECTION = 2  # in airflow.utils.db.DBLocks
_REPLY_SECONDS = 15


@contextmanager
def schedulers() -> Iterator[None]:
    """A scheduler queues tasks only under this lock. Without it, it goes on with all else, its heartbeat included."""
    with store.connect_live() as database, database.transaction():
        database.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        database.execute("SELECT pg_advisory_xact_lock_shared(%s)", [_SCHEDULER_CRITICAL_SECTION])
        yield


@contextmanager
def worker(name: str) -> Iterator[None]:
    """The worker leaves its queues, and other workers go on."""
    from airflow.providers_manager import ProvidersManager

    ProvidersManager().initialize_providers_configuration()
    from airflow.providers.celery.executors.celery_executor import app

    to_worker = {"destination": [name], "timeout": _REPLY_SECONDS}
    queues = [queue["name"] for queue in (app.control.inspect(**to_worker).active_queues() or {}).get(name, [])]
    try:
        for queue in queues:
            app.control.cancel_consumer(queue, reply=True, **to_worker)
        yield
    finally:
        for queue in queues:
            app.control.add_consumer(queue, destination=[name])


if __name__ == "__main__":
    output = sys.stdout  # Airflow may replace it
    with worker(sys.argv[1]) if sys.argv[1:] else schedulers():
        print(f"\n{MARK}{{}}", file=output, flush=True)
        sys.stdin.read()
