"""Take Airflow's StatsD metrics, and serve them for Prometheus. A service runs this."""

import argparse
import socket
import threading

from lineage_agent.delivery.relay import metrics, sockets
from lineage_agent.delivery.relay.routes import Routes
from lineage_agent.delivery.relay.server import Server
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.metrics.statsd import Statsd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    passed = {one.type: one for _, one in sockets.passed()}
    if passed.keys() != {socket.SOCK_DGRAM, socket.SOCK_STREAM}:
        raise AgentError("systemd passed no sockets. Start lineage-metrics-statsd.socket.")
    statsd = Statsd()

    def receive() -> None:
        while True:
            statsd.take(passed[socket.SOCK_DGRAM].recv(65535))

    threading.Thread(target=receive, daemon=True).start()
    routes = Routes({"/airflow": ("GET", lambda _: metrics.answer(statsd))})
    Server(routes, [passed[socket.SOCK_STREAM]]).run_as_service()
    return 0
