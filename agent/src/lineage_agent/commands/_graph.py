"""Which graph a command reads."""

import argparse
import logging

from lineage_agent.base.web import Url
from lineage_agent.commands._options import add_login_options, need_private_login
from lineage_agent.graph.catalog import Catalog
from lineage_agent.graph.reader import Graph
from lineage_agent.monitoring.monitor.lineage import LOCAL_MARQUEZ, graph_for


def add_graph_options(parser: argparse.ArgumentParser) -> None:
    meaning = f"the URL of Marquez's API (default: the one that this host's monitor reads, or else {LOCAL_MARQUEZ})"
    parser.add_argument("--url", help=meaning)
    add_login_options(parser)


def chosen_graph(args: argparse.Namespace) -> Graph:
    logging.basicConfig(level=logging.INFO, format="%(message)s")  # the progress of a graph that is being built
    if not (args.url or args.token_file or args.ca_cert):
        return graph_for(None)
    url = args.url or LOCAL_MARQUEZ
    need_private_login(Url.parse(url, "--url"), args)
    return graph_for(Catalog(url, token_file=args.token_file, ca_cert=args.ca_cert))
