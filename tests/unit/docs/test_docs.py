"""The docs say what the code does."""

import re
from pathlib import Path

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils import steps
from ansible_collections.lineage.stack.plugins.plugin_utils.model import connections

DOCS = Path(__file__).parents[3] / "docs"
INVENTORY = (DOCS / "reference/inventory.md").read_text()


def test_every_key_of_a_connection_is_in_the_table():
    table = INVENTORY.partition("| Key of a connection")[2].partition("\n\n")[0]
    listed = {key for row in table.splitlines()[2:] for key in re.findall(r"`(\w+)`", row.split("|")[1])}
    assert listed == connections.CONNECTION["options"].keys() - {"verify"}  # known only to be refused


def test_the_tags_of_the_steps_are_in_the_table():
    section = (DOCS / "reference/playbooks.md").read_text().partition("| Tag |")[2].partition("\n\n")[0]
    listed = {tag for row in section.splitlines()[2:] for tag in re.findall(r"`(\w+)`", row.split("|")[1])}
    tags = {tag for stage in steps.STAGES.values() for step in stage for tag in step.tags}
    assert listed == tags - {"always", "never", "verify_engines"}  # the last is only ever skipped


@pytest.mark.parametrize("page", sorted(DOCS.glob("contributing/*.md")), ids=lambda page: page.name)
def test_the_files_that_contributors_are_sent_to_exist(page):
    named = re.findall(r"`((?:plugins|roles|library|playbooks|agent|tests|sandbox|\.ci)/[\w./-]*)`", page.read_text())
    assert named
    assert [path for path in named if not (DOCS.parent / path).exists()] == []


def test_the_setting_is_followed_through_the_real_code():
    """Each quoted line is in the file that its paragraph names."""
    text = (DOCS / "contributing/a-setting.md").read_text()
    quotes = re.findall(r"`([\w./]+/[\w.]+)`.*(?:\n .+)*\n\n +```\w+\n +(.*)", text)
    assert len(quotes) == text.count("   ```") // 2 > 0
    assert [line for path, line in quotes if line not in (DOCS.parent / path).read_text()] == []
