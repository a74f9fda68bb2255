"""The modules' suboptions accept what the settings derive, change none of it, and refuse a wrong key."""

import runpy
from pathlib import Path

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

ROOT = Path(__file__).parents[3]
SNAPSHOTS = runpy.run_path(str(ROOT / "tests/unit/plugin_utils/test_snapshots.py"))


@pytest.fixture(scope="module")
def derived(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inventory")
    (folder / "dags").mkdir()
    return [view for path in SNAPSHOTS["INVENTORIES"].values() for view in SNAPSHOTS["views"](path, folder)]


@pytest.mark.parametrize(
    ("module", "option", "setting"),
    [
        ("host_check", "ports", "stack_host.settings.ports"),
        ("host_check", "airflow", "stack_host.settings.airflow"),
        ("host_check", "local_database", "stack_host.settings.local_database"),
        ("host_check", "databases", "stack_state.settings.databases"),
        ("airflow_database", "database", "airflow.runtime.database"),
        ("backup", "job", "backup.settings.jobs"),
        ("backup_receiver", "senders", "backup.settings.senders"),
        ("restore", "wanted", "restore.settings.wanted"),
        ("uninstall", "databases", "uninstall.settings.databases"),
    ],
)
def test_an_option_takes_its_setting_and_no_other_key(derived, module, option, setting):
    spec = runpy.run_path(str(ROOT / f"library/{module}.py"))["ARGUMENTS"][option]
    validator = ArgumentSpecValidator(spec["options"])
    view, _, name = setting.rpartition(".")
    values = [value[name] for _, label, value in derived if label == view and value[name]]
    if option in ("job", "wanted"):  # one for each component
        values = [list(value.values()) for value in values]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    assert items
    for item in items:
        result = validator.validate(item)
        assert result.error_messages == []
        assert {key: result.validated_parameters[key] for key in item} == item
    assert "mdoe" in validator.validate(items[0] | {"mdoe": 1}).error_messages[0]
