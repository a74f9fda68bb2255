"""Run the monitor's checks now, list its open problems, or test its alerts."""

import argparse
import socket

from lineage_agent.base.on_demand import SYSTEMD_SOCKET
from lineage_agent.checks import Result
from lineage_agent.commands._checks import MONITOR_EXITS, run_monitor
from lineage_agent.commands._options import add_config_option

_ROUNDS = {
    "health": "check that lineage reaches the backend (the default)",
    "pulse": "run the five-minute checks of services, disks, certificates and backups",
    "recheck": "repeat the checks that have a critical problem",
    "problems": "list the open critical problems, and measure nothing",
    "test-alerts": "send a test alert and its resolution to every channel",
    "serve": "run checks for Airflow's tasks, as a service",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = MONITOR_EXITS
    described = "; ".join(f"{name}: {meaning}" for name, meaning in _ROUNDS.items())
    parser.add_argument("round", nargs="?", choices=list(_ROUNDS), default="health", help=described)
    parser.add_argument("--no-canary", action="store_true", help="with health: do not run the DAG lineage_canary")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    add_config_option(parser, "monitor")


def run(args: argparse.Namespace) -> int:
    def work() -> tuple[list[Result], list[str]]:
        from lineage_agent.monitoring.monitor import board, config

        if args.round == "problems":
            return [record.result() for record in board.critical_problems(config.load(args.config))], []
        from lineage_agent.monitoring.monitor import rounds, server

        if args.round == "serve":
            server.serve(socket.socket(fileno=SYSTEMD_SOCKET), args.config)
            return [], []
        monitor = rounds.Monitor(config.load(args.config))
        if args.round == "test-alerts":
            monitor.test_alerts()
            return [], monitor.failures
        if args.round == "recheck":
            return monitor.recheck(), monitor.failures
        return monitor.pulse() if args.round == "pulse" else monitor.health(not args.no_canary), monitor.failures

    return run_monitor(work, args.json)
