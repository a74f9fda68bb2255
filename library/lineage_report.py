#!/usr/bin/python
"""Write one HTML page about the last days' lineage on the controller."""

from __future__ import annotations

DOCUMENTATION = r"""
module: lineage_report
short_description: Write one HTML page about the last days' lineage on the controller
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - The host's agent reads Marquez and builds the page. It needs C(libjs-chart.js) and C(python3-xstatic-dagre).
  - Without O(marquez), the module only returns the results that this host's monitor has kept.
extends_documentation_fragment: lineage.stack.modes
options:
  dest:
    description: The page, on the controller. A new one is for its owner alone. Required with O(marquez).
    type: str
  marquez:
    description:
      - Has C(url), and optionally C(token), C(ca_cert) as PEM text, C(reader) with C(username) and C(password),
        and C(proxy) as environment variables.
    type: dict
  days:
    description: Days of UTC to cover, the last one included.
    type: int
    default: 7
  end:
    description: End of the last day, in seconds since 1970. Unset, it is now.
    type: float
  stale_hours:
    description: A dataset is stale once its last write is this many hours old.
    type: int
    default: 48
  environment:
    description: Name for the heading.
    type: str
  monitors:
    description: Results of this module without O(marquez), from a loop over hosts. The page names those that failed.
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: Write one HTML page about the last days' lineage on the controller
  lineage.stack.lineage_report:
    dest: /srv/reports/lineage.html
    marquez:
      url: http://127.0.0.1:5000
"""

RETURN = r"""
summary:
  description: Where the page is, and how much it shows.
  returned: with O(marquez)
  type: str
gaps:
  description: What could not be read, and so is missing from the page.
  returned: with O(marquez), outside check mode
  type: list
monitor:
  description: Has C(checks), a row for each check with its counts by day, and C(warnings).
  returned: without O(marquez)
  type: dict
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.report import report

ARGUMENTS = {
    "dest": {"type": "str"},
    "marquez": {"type": "dict", "no_log": True},
    "days": {"type": "int", "default": 7},
    "end": {"type": "float"},
    "stale_hours": {"type": "int", "default": 48},
    "environment": {"type": "str"},
    "monitors": {"type": "list", "elements": "dict", "default": []},
}


def main() -> None:
    together = [("dest", "marquez")]
    execute(Module(argument_spec=ARGUMENTS, required_together=together, supports_check_mode=True), report)


if __name__ == "__main__":
    main()
