"""Takes a host out of the ledger when its lineage is switched off. The last one leaves the database as it was."""

import socket
import time

from lineage_agent.airflow_admin.existing import serve
from lineage_agent.airflow_lineage.run_ids import STEP


def leave() -> None:
    from airflow.models import DagRun

    from lineage_agent.reconciling.ledger import Ledger
    from lineage_agent.reconciling.service import database

    with database() as connection:
        if Ledger(connection).leave(socket.gethostname(), time.time()):
            runs, number = DagRun.__table__, DagRun.__table__.c.clear_number
            connection.execute(runs.update().where(number >= STEP).values(clear_number=number % STEP))


if __name__ == "__main__":
    serve([leave])
