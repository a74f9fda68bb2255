#!/usr/bin/python
"""Reconcile a list of files, folders and links."""

from __future__ import annotations

DOCUMENTATION = r"""
module: files
short_description: Reconcile a list of files, folders and links
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Writes each file atomically. One call does the work of many C(template) and C(file) tasks.
extends_documentation_fragment: lineage.stack.modes
options:
  files:
    description:
      - Each has C(path), and may have C(state) (V(file), V(directory), V(link) or V(absent)), C(owner), C(group)
        and C(mode).
      - A file has C(content) or C(template), and may have C(validate), a command as a list with V(%s) for
        the new file. C(secret) or C(quiet) keeps its content out of the diff.
      - A link has C(target). An entry with C(keep) is left as it is if it exists.
      - C(if) set to false skips an entry. C(each) repeats it for a list of mappings, whose keys override
        the entry's C(content), C(state), C(target), C(keep) and C(if), fill the braces in C(path), and reach
        the template as C(item).
    type: list
    required: true
    elements: dict
"""

EXAMPLES = r"""
- name: Reconcile a list of files, folders and links
  lineage.stack.files:
    files:
      - path: /etc/app
        state: directory
      - path: /etc/app/app.conf
        template: app.conf.j2
"""

RETURN = r"""
paths:
  description: The paths that changed.
  returned: success
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.files import reconcile
from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute

ARGUMENTS = {
    "files": {"type": "list", "required": True, "elements": "dict", "no_log": True},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), reconcile)


if __name__ == "__main__":
    main()
