"""The docs say what the code does."""

import re
from pathlib import Path

from ansible_collections.lineage.stack.plugins.plugin_utils.model import connections

DOCS = Path(__file__).parents[3] / "docs"
INVENTORY = (DOCS / "reference/inventory.md").read_text()


def test_every_key_of_a_connection_is_in_the_table():
    table = INVENTORY.partition("| Key of a connection")[2].partition("\n\n")[0]
    listed = {key for row in table.splitlines()[2:] for key in re.findall(r"`(\w+)`", row.split("|")[1])}
    assert listed == connections.CONNECTION["options"].keys() - {"verify"}  # known only to be refused
