#!/usr/bin/python

DOCUMENTATION = r"""
module: git_snapshot
short_description: "Internal: export one commit of a git repository"
description: The key is on the host only while the module runs. Submodules are not fetched.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.network]
options:
  root: {description: Folder of the exports., type: str, required: true}
  url: {description: The repository., type: str, required: true}
  version: {description: 'A branch, a tag or a full commit id.', type: str, required: true}
  subdir: {description: The folder to return., type: str, default: .}
  deploy_key: {description: Text of an SSH private key., type: str}
  known_hosts: {description: 'The server''s host keys. Unset, the first key seen is kept.', type: str}
  replaces: {description: 'The folder of the live DAGs. If it has some, an export without any is refused.', type: str}
  layout: {description: What O(subdir) holds., type: str, choices: [auto, dags, project], default: auto}
  requirements: {description: A file of requirements in the repository. By default a project's own., type: str}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
commit: {description: The commit., returned: success, type: str}
repository: {description: The export., returned: success, type: str}
path: {description: The folder of the DAGs., returned: success, type: str}
project: {description: 'Where O(subdir) is, if it is a project.', returned: success, type: str}
requirements: {description: 'The file of requirements, if any.', returned: success, type: str}
notes: {description: Text of files for the release that show a change of packages., returned: success, type: dict}
system_packages: {description: Those of a project's packages.txt., returned: success, type: list, elements: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.git_snapshot import export

ARGUMENTS = {
    "root": {"type": "str", "required": True},
    "url": {"type": "str", "required": True, "no_log": True},
    "version": {"type": "str", "required": True},
    "subdir": {"type": "str", "default": "."},
    "deploy_key": {"type": "str", "no_log": True},
    "known_hosts": {"type": "str"},
    "replaces": {"type": "str"},
    "layout": {"type": "str", "choices": ["auto", "dags", "project"], "default": "auto"},
    "requirements": {"type": "str"},
    "network": {"type": "dict", "default": {}, "no_log": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, export)
