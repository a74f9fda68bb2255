"""Which hosts get the declared tags, and which declarations an inventory may hold."""

import json
import re
from pathlib import Path

import pytest
import yaml

from lineage_agent.graph.tags.declarations import parse

GUIDE = Path(__file__).parents[4] / "docs/lineage/tags.md"
DECLARED = yaml.safe_load(re.search(r"```yaml\n(.*?)```", GUIDE.read_text(), re.S)[1])
EMAIL = {"name": "raw.users.email", "tags": ["pii"]}


def written(validated, name):
    files = ((host, file) for host in validated.plan for file in validated.view("lineage_monitor", host=host)["files"])
    return {host: json.loads(file["content"]) for host, file in files if name in file["path"] and "content" in file}


def test_the_guides_example_reaches_the_graphs_host_and_marquezs_whichever_host_sets_it(accept):
    validated = accept({}, "apart", hosts={"one": DECLARED})
    found = written(validated, "tags.json")
    assert found == dict.fromkeys(["one", "lineage"], found["one"])
    assert parse(**found["one"]).tags[0].forbidden_in == ["public.*"]
    showing = {host: bool(config["tags"]["marquez"]) for host, config in written(validated, "monitor.json").items()}
    assert showing == {"one": False, "lineage": True}


def test_with_nothing_declared_there_is_no_file(accept):
    assert written(accept({}, "apart"), "tags.json") == {}


@pytest.mark.parametrize(
    ("variables", "hosts", "message"),
    [
        ({"lineage_datasets": [EMAIL | {"tags": ["p i"]}]}, {}, "lineage_datasets[0]: tags has 'p i'"),
        ({"lineage_datasets": [EMAIL | {"owner": "me"}]}, {}, "owners"),
        ({"lineage_tags": [{"name": "pii"}]}, {}, "gives to no dataset or column"),
        ({"lineage_datasets": [EMAIL]}, {"one": {"lineage_datasets": [EMAIL, EMAIL]}}, "lineage_datasets differs"),
    ],
)
def test_bad_declarations_are_refused(validate, variables, hosts, message):
    assert message in " ".join(validate(variables, "apart", hosts=hosts).faults)


def test_a_marquez_without_the_monitor_is_warned_of(accept):
    validated = accept({"lineage_datasets": [EMAIL]}, "apart", hosts={"lineage": {"lineage_monitor_enabled": False}})
    assert any("Marquez does not show lineage_datasets" in warning for warning in validated.stack.warnings)
