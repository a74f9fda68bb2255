"""The other lists of systems, held to the one record."""

from pathlib import Path

import yaml

from ansible_collections.lineage.stack.plugins.module_utils.host.platform import SYSTEMS, WHEEL_TAG
from sandbox.images import SUITES

ROOT = Path(__file__).parents[3]


def test_a_bundle_can_be_made_for_each_system_and_no_other():
    specs = yaml.safe_load((ROOT / "roles/bundle/meta/argument_specs.yml").read_text())
    option = specs["argument_specs"]["main"]["options"]["bundle_systems"]
    assert option["choices"] == list(SYSTEMS)
    assert set(option["default"]) <= set(SYSTEMS)
    assert WHEEL_TAG == "manylinux_2_36"


def test_the_sandbox_has_each_supported_debian():
    assert {f"debian-{release}" for release in SUITES} == {name for name in SYSTEMS if name.startswith("debian-")}
