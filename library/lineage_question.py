#!/usr/bin/python

DOCUMENTATION = r"""
module: lineage_question
short_description: Ask what is downstream or upstream of a dataset or column, or why it is stale
version_added: 0.2.0
author: Lineage Stack contributors (!UNKNOWN)
description:
  - Run it as root on the host that has the graph. That is the first scheduler, or else Marquez's host.
  - Without O(marquez), it asks the graph of that host's monitor.
  - Fails with the candidates if O(name) is unknown or fits several.
extends_documentation_fragment: [lineage.stack.graph]
requirements:
  - The agent that C(lineage.stack.site) installs
attributes:
  check_mode:
    description: Only reads, so it runs as usual.
    support: full
  diff_mode:
    description: There is no change to show.
    support: none
options:
  question:
    description: V(impact) looks downstream, V(origin) upstream, and V(why) for what made it stale or wrong.
    type: str
    choices: [impact, origin, why]
    default: impact
  name:
    description: C(db.schema.table) or C(db.schema.table.column). Any unique ending will do.
    type: str
    required: true
  at:
    description: Answer for the graph as it was then, in ISO 8601. Without a zone it is UTC, and a date is its end.
    type: str
"""
EXAMPLES = r"""
- name: Ask what depends on a column
  lineage.stack.lineage_question:
    name: mart.orders.total
  register: impact

- name: No job depends on it
  ansible.builtin.assert:
    that: impact.answer.jobs == []
"""
RETURN = r"""
answer: {description: What C(lineage-agent QUESTION --json) prints., returned: success, type: dict}
tree: {description: The answer as lines for people., returned: success, type: list, elements: str}
mermaid: {description: The answer as the lines of a Mermaid diagram., returned: success, type: list, elements: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.question import MARQUEZ, ask

ARGUMENTS = {
    "question": {"type": "str", "choices": ["impact", "origin", "why"], "default": "impact"},
    "name": {"type": "str", "required": True},
    "at": {"type": "str"},
    "marquez": MARQUEZ,
}


if __name__ == "__main__":
    execute(ARGUMENTS, ask)
