"""Makes plans as a host does, with a real Airflow, and a graph of events that the test gives."""

import json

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
