"""Keeps Python's garbage collector from walking, again and again, through all that Airflow imports."""

import atexit
import gc
import os

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def collect_seldom() -> None:
    """Saves a second of each start, and two of each exit, which would collect everything once more.

    Tasks and the DAGs' parsers run in forks. They get the usual rate back, since their garbage can be large.
    """
    usual = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, *usual[1:])
    os.register_at_fork(after_in_child=lambda: gc.set_threshold(*usual))
    atexit.register(gc.freeze)
