"""Makes plans as a host does, with a real Airflow, and a graph of events that the test gives."""

import json
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

from event_log import EventLog
from lineage_agent.graph.reader import Graph
from lineage_agent.planning.__main__ import make
from lineage_agent.planning.model import Prediction
from lineage_agent.tracing.sql.model import load

PASSWORD = "MADEUP-password"


def predict(airflow, dags, connections, aliases=(), moved=None, **env):
    request = {"variables": {"suffix": "x"}, "connections": connections, "aliases": aliases, "moment": 1.8e9}
    env |= {"AIRFLOW__CORE__DAGS_FOLDER": str(dags), "AIRFLOW__OPENLINEAGE__NAMESPACE": "ns"}
    answer = airflow.ask("lineage_agent.airflow_plan", request | {"moved": moved or {}}, **env)
    assert PASSWORD not in json.dumps(answer)
    return load(Prediction, answer["prediction"])


def graph_of(folder, *runs):
    marquez = EventLog()
    marquez.store(*runs)
    return Graph(marquez, folder=folder)


def plan_of(graph, live, staged, **settings):
    return make(graph, live, staged, **{"aliases": [], "tags": {}, "accepted": [], "alone": True} | settings)


@contextmanager
def over_tcp(folder):
    """A port for the private PostgreSQL. Airflow, dbt and Python would each make another namespace of its socket."""

    class Forward(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with socket.socket(socket.AF_UNIX) as server, suppress(OSError):
                server.connect(f"{folder}/.s.PGSQL.5432")
                other = {server: self.request, self.request: server}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as listener:
        listener.daemon_threads = True
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield listener.server_address[1]
        listener.shutdown()
