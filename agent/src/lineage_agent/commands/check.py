"""Run table checks: those of the inventory variable lineage_checks, or those that a JSON file lists."""

import argparse
import os
from functools import partial

from lineage_agent.checks import ConfigError, Result, load_suite
from lineage_agent.commands._checks import add_report_options, reporter, run_monitor, show
from lineage_agent.monitor import run_declared
from lineage_agent.monitoring.monitor import config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="names from lineage_checks (default: all that this host has)")
    add("--config", metavar="FILE", help="a JSON file of checks, to run in place of those of lineage_checks")
    add("--accept", action="append", default=[], metavar="NAME", help="renew that check's baseline; may be repeated")
    add_report_options(parser)
    parser.epilog = f"{parser.epilog} Without --config, it exits with 3 if the monitor fails."


def run(args: argparse.Namespace) -> int:
    if args.config is None:
        if args.alerts:
            raise ConfigError("--alerts needs --config. Declared checks alert as lineage_alerts says.")
        if not config.PATH.exists() and not args.names:
            raise ConfigError("This host has no declared checks. Give --config, or set lineage_checks.")
        return run_monitor(partial(_declared, args), args.json)
    if args.names:
        raise ConfigError("Give names of declared checks or --config, not both.")
    suite, finish = load_suite(args.config), reporter(args)
    results = suite.run(accept=args.accept)
    show(results, args.json)
    return finish(results)


def _declared(args: argparse.Namespace) -> tuple[list[Result], list[str]]:
    if args.names and not args.accept and not os.access(config.PATH, os.R_OK):
        return [run_declared(name, dag=args.dag) for name in args.names], []
    from lineage_agent.monitoring.monitor.rounds import Monitor

    settings = config.load(config.PATH)
    if not (names := args.names or args.accept or list(settings.checks)):
        raise ConfigError("This host has no declared checks. Give --config, or set lineage_checks.")
    monitor = Monitor(settings, args.dag)
    return monitor.tables(names, args.accept), monitor.failures
