#!/usr/bin/python

DOCUMENTATION = r"""
module: python_recipes
short_description: "Internal: say what Airflow's Python environments are to be resolved from"
description:
  - The action reads the requirements. It takes C(requirements) and C(repository), which are paths on the host if the
    file is in git, C(system), the host's, and C(renewing), if the lock file is to be written.
  - It runs the module only to read each such file.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  path: {description: A file., type: str, required: true}
  repository: {description: The folder that it must lie in., type: str, required: true}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
recipes: {description: 'Those that a host must resolve, by the name of the environment.', returned: success, type: dict}
locks: {description: The locks that the bundle has for the others., returned: success, type: dict}
logins: {description: The URLs that hold a secret., returned: success, type: list}
python: {description: The host's version of Python., returned: success, type: str}
resolver: {description: The host that resolves and keeps the locks., returned: success, type: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.repository_file import read

ARGUMENTS = {"path": {"type": "str", "required": True}, "repository": {"type": "str", "required": True}}


if __name__ == "__main__":
    execute(ARGUMENTS, read)
