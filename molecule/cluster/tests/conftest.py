import re
from urllib.parse import urlencode

import pytest

from stack import Airflow, settles, wait_for

SCRAPING = "/etc/prometheus/lineage-cluster"


@pytest.fixture(scope="module")
def airflow(stack):
    return Airflow(stack, "main")


@pytest.fixture(scope="module")
def ipv6(stack):
    return lambda host: f"fd5e:11a9::{stack.address(host).rpartition('.')[2]}"


@pytest.fixture(scope="module")
def query(stack):
    """The rules are the shipped ones, without their waiting times and with windows and a lateness of 30 s."""
    rules = re.sub(r"(?m)^ +for: .*\n", "", stack.run("office", f"cat {SCRAPING}/rules.yml"))
    rules = rules.replace("age_seconds > 300", "age_seconds > 30")
    stack.write("office", "/etc/prometheus/quick.yml", re.sub(r"\[\d+[mh]\]", "[30s]", rules))
    config = "global: {scrape_interval: 5s, evaluation_interval: 2s}\nrule_files: [quick.yml]\n"
    stack.write("office", "/etc/prometheus/prometheus.yml", f"{config}scrape_config_files: [{SCRAPING}/scrape.yml]")
    stack.run("office", "systemctl unmask prometheus && systemctl restart prometheus")
    wait_for("Prometheus", lambda: "ready to receive" in stack.run("office", "journalctl -u prometheus --since=-1min"))

    def query(expression, *labels):
        url = f"http://127.0.0.1:9090/api/v1/query?{urlencode({'query': expression})}"
        found = stack.request("office", "GET", url)[1]["data"]["result"]
        return {" ".join(one["metric"].get(label, "") for label in labels).strip() for one in found}

    yield query
    stack.run("office", "systemctl stop prometheus")


@pytest.fixture(scope="module")
def firing(query):
    return lambda: query('ALERTS{alertstate="firing"}', "alertname", "instance")


@pytest.fixture(scope="module")
def fires(firing):
    """Waits until each of these alerts has fired. One on an increase may have ended before another begins."""

    def fires(*alerts):
        silent = set(alerts)

        def still_silent():
            silent.difference_update(firing())
            return silent

        settles(still_silent, set(), 180)

    return fires
