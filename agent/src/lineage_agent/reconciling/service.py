"""The reconciler's process. It loads Airflow once, for its database, its options and the provider's ids."""

import json
import logging
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from airflow import settings
from airflow.configuration import conf

from lineage_agent.base import files
from lineage_agent.base.masking import mask_text
from lineage_agent.errors import AgentError
from lineage_agent.reconciling.rounds import PERIOD_SECONDS, Reconciler
from lineage_agent.reconciling.sender import Sender
from lineage_agent.transport import SpoolConfig

log = logging.getLogger("lineage_agent.reconciling")

STATUS = "status.json"
# With a longer wait, the loss of the comparing host would delay an end beyond five minutes.
_LONGEST_GRACE = 120
_TASK_SHUTDOWN_SECONDS = 5
_PATIENCE_SECONDS = 120


def reconciler() -> Reconciler:
    path = conf.get("openlineage", "config_path")
    config = SpoolConfig.from_dict(yaml.safe_load(Path(path).read_bytes())["transport"])
    if not config.notes:
        raise AgentError(f"{path} has no transport.notes. Run site.yml.")
    grace = conf.getint("openlineage", "execution_timeout", fallback=10) + _TASK_SHUTDOWN_SECONDS
    return Reconciler(socket.gethostname(), Path(config.notes), Sender(config), min(grace, _LONGEST_GRACE))


@contextmanager
def database() -> Iterator[Any]:
    """No connection is kept between rounds, so none stands in the way of a restore."""
    try:
        with settings.engine.connect() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")
    finally:
        settings.engine.dispose()


def run_round(reconciler: Reconciler) -> str | None:
    """Returns what went wrong, which is in the status file too."""
    try:
        with database() as connection:
            reconciler.round(connection)
        fault = next(iter(reconciler.sender.faults.values()), None)
    except Exception as error:
        reconciler.start_over()
        cause = getattr(error, "orig", error)  # without the statement and its values
        fault = mask_text(f"{type(cause).__name__}: {' '.join(str(cause).split())}")
    now, path = reconciler.clock(), reconciler.folder / STATUS
    status: dict[str, Any] = {"format": 1, "since": now, "succeeded_at": None}
    with suppress(OSError, ValueError):
        status |= json.loads(path.read_bytes())
    status |= {"error": fault[:500]} if fault else {"error": None, "succeeded_at": now}
    files.write(path, json.dumps(status).encode() + b"\n", 0o644)
    return fault


def main() -> None:
    log.propagate = False  # Airflow's handlers may write to its log folder, or nowhere
    log.addHandler(logging.StreamHandler(sys.__stderr__))
    log.setLevel(logging.INFO)
    own, last, worked = reconciler(), None, time.monotonic()
    while time.monotonic() < worked + _PATIENCE_SECONDS:
        if (fault := run_round(own)) != last:
            log.warning("%s", f"Runs are not being reconciled. {fault}" if fault else "Runs are reconciled again.")
        last = fault
        if not fault or own.sender.faults:
            worked = time.monotonic()
        time.sleep(PERIOD_SECONDS)
    sys.exit("Ending, so that systemd starts this again with the password and the Airflow of today.")


if __name__ == "__main__":
    main()
