"""Start as the official image does: read the file that MARQUEZ_CONFIG names, create the tables, serve."""

import logging
import os
import signal
import sys
import threading
from pathlib import Path

import psycopg

from . import config, routes
from .database import Database
from .server import Server


def main() -> None:
    logging.basicConfig(stream=sys.stdout, level=logging.INFO, format="%(levelname)s %(message)s")
    logging.info("This is a stand-in for Marquez, for tests only. It is not Marquez.")
    path = os.environ.get("MARQUEZ_CONFIG")
    if not path:
        sys.exit("MARQUEZ_CONFIG is not set. Set it to the path of a marquez.yml.")
    try:
        settings = config.load(Path(path), os.environ)
        database = Database(settings.conninfo)
        database.migrate()
    except (config.ConfigError, psycopg.Error) as error:
        sys.exit(f"Cannot start from {path}: {error}")

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    api = Server(settings.api, routes.API, database)
    admin = Server(settings.admin, routes.ADMIN, database)
    threading.Thread(target=admin.serve_forever, daemon=True).start()
    logging.info("Serving the API on port %d and /healthcheck on port %d", api.server_port, admin.server_port)
    api.serve_forever()


if __name__ == "__main__":
    main()
