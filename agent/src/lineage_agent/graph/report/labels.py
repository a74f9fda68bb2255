"""What the inventory says about datasets and columns, and where its tags have gone."""

from lineage_agent.base.events import Json
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.tags.tagging import Carried, Tagging


def find(tagging: Tagging) -> dict[Node, Json]:
    """For the nodes that have any, under each of their names: `tags`, `owners` and `description`."""
    named = {*(one.node for one in tagging.carried()), *tagging.described()}
    names = ((key, node.column) for node in named for key in tagging.view.names_of(node.dataset))
    found = {}
    for node in {Node(key, part) for key, column in names for part in (column, None)}:
        said = {
            "tags": [_tag(one, node) for one in tagging.of(node)],
            "owners": tagging.owners(node),
            "description": tagging.description(node),
        }
        found[node] = {part: value for part, value in said.items() if value}
    return found


def _tag(one: Carried, node: Node) -> Json:
    source = one.path[0] if one.hop else one.node.name if one.node.column != node.column else None
    return {"tag": one.tag, "uncertain": not one.certain, "from": source}
