"""Runs Airflow's command line so that it starts sooner and safely, and a request to stop cannot get lost.

The scheduler answers SIGTERM by raising SystemExit. When the signal arrives during a garbage collector's callback,
Python discards that exception and the scheduler goes on, while systemd waits out the whole drain timeout. Signalling
twice from outside is no cure: a scheduler that did hear the first signal would then abandon its tasks.
"""

import os
import signal
import sys
import threading
from pathlib import Path

from lineage_agent.airflow_admin.garbage import collect_seldom


def repeat_lost_stop(discarded: "sys.UnraisableHookArgs") -> None:
    if isinstance(discarded.exc_value, SystemExit):
        # Sent at once, the signal would arrive inside this hook and be discarded again.
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(discarded)


def leave_connections_to_parent() -> None:
    """LocalExecutor's workers in Airflow 2 close the connections that they inherit, which can crash the scheduler."""
    from airflow import settings

    if settings.engine:
        settings.engine.dispose(close=False)


if __name__ == "__main__":
    collect_seldom()
    sys.unraisablehook = repeat_lost_stop
    sys.argv[0] = str(Path(sys.executable).with_name("airflow"))
    from airflow import __version__
    from airflow.__main__ import main

    if __version__.startswith("2.") and sys.argv[1:2] == ["scheduler"]:
        os.register_at_fork(after_in_child=leave_connections_to_parent)
    if os.environ.get("LINEAGE_STACK_LOG_TLS") and sys.argv[1:2] in (["scheduler"], ["triggerer"], ["celery"]):
        from lineage_agent.airflow_admin.log_tls import secure_server

        secure_server()
    main()
