"""Settings are derived in each task, and to read another host's variables is the dear part of that."""

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils import registry
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.hosts import Stack

WORKERS = [f"worker{number}" for number in range(20)]
GROUPS = {"airflow_db": ["db"], "airflow_scheduler": ["one"], "airflow_worker": WORKERS, "marquez": ["lineage"]}
VARIABLES = {"lineage_metrics_enabled": True}


@pytest.mark.parametrize("name", ["db", "one", "worker7", "lineage"])
def test_a_roles_settings_do_not_read_every_worker(name):
    roles = registry.applying(Stack(GROUPS, lambda name: VARIABLES, worker_slots=1000).host(name))
    # The monitor's configuration lists the other hosts and their namespaces.
    for role in (roles.keys() | {"lineage_verify"}) - {"lineage_monitor"}:
        read = set()
        stack = Stack(GROUPS, lambda name, read=read: read.add(name) or VARIABLES, worker_slots=1000)
        registry.role(role).settings(stack.host(name))
        assert name in read
        assert read & set(WORKERS) <= {name, WORKERS[0]}, role
