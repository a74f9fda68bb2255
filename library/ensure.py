#!/usr/bin/python

DOCUMENTATION = r"""
module: ensure
short_description: "Internal: reconcile what a role declares on a host"
description:
  - Works through its options in the order below. One call does the work of many Ansible tasks.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.network,
  lineage.stack.upload, lineage.stack.drain]
options:
  packages: {description: System packages., type: list, elements: str, default: []}
  mask: {description: Units that those packages must not start., type: list, elements: str, default: []}
  environment:
    description: A Python environment, built beside the live one in a folder that is named after its content.
    type: dict
    suboptions:
      root: {description: Folder of the releases., type: str, required: true}
      name: {description: Start of the release's name., type: str, required: true}
      lock: {description: Text of the lock file., type: str, required: true}
      logins: {description: The lock's URLs with their secrets., type: list, elements: str, default: []}
      imports: {description: Modules that must import., type: list, elements: str, default: []}
      forbidden: {description: Packages that must not end up installed., type: list, elements: str, default: []}
      after_packages: {description: Whether the build needs O(packages)., type: bool, default: false}
      switch: {description: Links to point at it., type: list, elements: str, default: []}
  groups: {description: System groups., type: list, elements: str, default: []}
  users:
    description: Accounts. The action repeats an entry for the names in its C(each).
    type: list
    elements: dict
    default: []
    suboptions:
      name: {description: Its name., type: str, required: true}
      home: {description: Makes it a service's account., type: str}
      groups: {description: Groups that it joins., type: list, elements: str, default: []}
  code:
    description:
      - Folders from the controller, as one release that is named after its content.
      - The action takes C(folders), by their name in the release, and C(contents), the text of more files.
      - It also takes C(programs), the text of executable files, and C(project), a folder in Astronomer's layout.
    type: dict
    suboptions:
      root: {description: Folder of the releases., type: str, required: true}
      live: {description: The link to the release to compare with., type: str, required: true}
      host_folders: {description: Folders on the host whose content never changes., type: dict, default: {}}
      host_project: {description: Such a folder in Astronomer's layout., type: str}
      links: {description: Targets of links in the release., type: dict, default: {}}
      kept_links: {description: Links that otherwise keep their live target., type: list, elements: str, default: []}
      group: {description: The only group that may read., type: str}
      bytecode: {description: Compile the Python files., type: bool, default: false}
      switch: {description: Links to point at it., type: list, elements: str, default: []}
      manifest: {description: Set by the action., type: dict, default: {}}
      parts: {description: Set by the action., type: list, elements: str, default: []}
  files:
    description:
      - Files, folders and links, each replaced atomically.
      - The action renders C(template), and drops an entry whose C(if) is false. C(each) repeats an entry for a list
        of mappings, which fill the braces in C(path), reach the template as C(item), and may override C(content),
        C(state), C(target), C(keep) and C(if).
    type: list
    elements: dict
    default: []
    suboptions:
      path: {description: Its path., type: str, required: true}
      state: {description: What it is., type: str, choices: [file, directory, link, absent], default: file}
      content: {description: A file's text., type: str}
      target: {description: A link's target., type: str}
      owner: {description: Its owner., type: str}
      group: {description: Its group., type: str}
      mode: {description: Its mode in octal., type: str}
      validate: {description: A command in which V(%s) is the new file., type: list, elements: str}
      secret: {description: Hide the diff and refuse a mode that is open to others., type: bool}
      quiet: {description: Hide the diff., type: bool}
      keep: {description: Leave it as it is if it exists., type: bool}
  logins:
    description: nginx's file of readers.
    type: dict
    suboptions:
      path: {description: The file., type: str, required: true}
      group: {description: The group that may read it., type: str, required: true}
      passwords: {description: Passwords by name., type: dict, default: {}}
      admin_file: {description: Holds the given or generated password of C(admin)., type: str, required: true}
  trust: {description: A file of CAs with which the system's trust store is updated., type: str}
  firewall:
    description: The accounts that may connect to Marquez.
    type: dict
    suboptions:
      ports: {description: Marquez's ports., type: list, elements: int, required: true}
      allowed: {description: Service accounts that may., type: list, elements: str, default: []}
      login: {description: The account of the play., type: str}
      denied: {description: Accounts that may not., type: list, elements: str, default: []}
      denied_units: {description: Units whose accounts may not., type: list, elements: str, default: []}
  units:
    description:
      - Units to keep running. One restarts when its inputs differ from those with which it last started.
      - The action replaces an entry with C(each) by that list of mappings, of which it takes the keys below.
    type: list
    elements: dict
    default: []
    suboptions:
      name: {description: Its name., type: str, required: true}
      watch: {description: Paths beside its unit file whose change restarts it., type: list, elements: str}
      digest: {description: Text whose change restarts it., type: str}
      reload_on: {description: Paths whose change reloads it., type: list, elements: str}
      url: {description: What answers once it has started., type: str}
  exclusive: {description: Patterns of units to remove unless in O(units)., type: list, elements: str, default: []}
  pending: {description: Paths that earlier tasks would have changed., type: list, elements: str, default: []}
  restart: {description: If false then pending restarts are only listed in RV(stale)., type: bool, default: true}
  timeout: {description: Seconds to wait for the units' URLs., type: int, default: 300}
  postgresql:
    description: Logins and their databases on a local server.
    type: dict
    suboptions:
      port: {description: The server's port., type: int, default: 5432}
      container: {description: The server's container., type: str}
      superuser: {description: The login that creates them., type: str, default: postgres}
      databases:
        description: The databases.
        type: list
        elements: dict
        required: true
        suboptions:
          name: {description: Its name., type: str, required: true}
          user: {description: Its owner., type: str, required: true}
          password: {description: The owner's password., type: str, required: true}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
paths: {description: The paths that changed., returned: success, type: list}
stale: {description: Units that still need a restart., returned: success, type: list}
environment: {description: Has the release's C(path)., returned: if wanted, type: dict}
code: {description: Has the release's C(path) and the C(files) that are not live., returned: if wanted, type: dict}
"""

from ansible_collections.lineage.stack.plugins.module_utils.ensure import ensure
from ansible_collections.lineage.stack.plugins.module_utils.host import drain
from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute

_TEXT = {"type": "str"}
_SWITCH = {"type": "bool"}
_SECRET = {"no_log": True}
_NEEDED = _TEXT | {"required": True}
_OFF = _SWITCH | {"default": False}
_WORDS = {"type": "list", "elements": "str"}
_LIST = {"type": "list", "elements": "str", "default": []}
_MAPPING = {"type": "dict", "default": {}}
_ENTRIES = {"type": "list", "elements": "dict", "default": []}
_ENVIRONMENT = {
    **dict.fromkeys(("root", "name"), _NEEDED),
    **dict.fromkeys(("imports", "forbidden", "switch"), _LIST),
    "lock": _NEEDED | _SECRET,
    "logins": _LIST | _SECRET,
    "after_packages": _OFF,
}
_CODE = {
    **dict.fromkeys(("root", "live"), _NEEDED),
    **dict.fromkeys(("host_folders", "links"), _MAPPING),
    **dict.fromkeys(("switch", "parts", "kept_links"), _LIST),
    "manifest": _MAPPING | _SECRET,
    **dict.fromkeys(("group", "host_project"), _TEXT),
    "bytecode": _OFF,
}
_FILE = {
    **dict.fromkeys(("target", "owner", "group", "mode"), _TEXT),
    **dict.fromkeys(("secret", "quiet", "keep"), _SWITCH),
    "path": _NEEDED,
    "state": _TEXT | {"choices": ["file", "directory", "link", "absent"], "default": "file"},
    "content": _TEXT | _SECRET,
    "validate": _WORDS,
}
_FIREWALL = {
    **dict.fromkeys(("allowed", "denied", "denied_units"), _LIST),
    "ports": {"type": "list", "elements": "int", "required": True},
    "login": _TEXT,
}
_LOGINS = {**dict.fromkeys(("path", "group", "admin_file"), _NEEDED), "passwords": _MAPPING | _SECRET}
_UNIT = {"name": _NEEDED, "watch": _WORDS, "digest": _TEXT, "reload_on": _WORDS, "url": _TEXT}
_DATABASE = {"name": _NEEDED, "user": _NEEDED, "password": _NEEDED | _SECRET}
_POSTGRESQL = {
    "port": {"type": "int", "default": 5432},
    "container": _TEXT,
    "superuser": _TEXT | {"default": "postgres"},
    "databases": {"type": "list", "elements": "dict", "required": True, "options": _DATABASE},
}
ARGUMENTS = {
    **dict.fromkeys(("packages", "mask", "groups", "exclusive", "pending"), _LIST),
    **dict.fromkeys(("archive", "trust"), _TEXT),
    "network": _MAPPING | _SECRET,
    "environment": {"type": "dict", "options": _ENVIRONMENT},
    "users": _ENTRIES | {"options": {"name": _NEEDED, "home": _TEXT, "groups": _LIST}},
    "code": {"type": "dict", "options": _CODE},
    "files": _ENTRIES | {"options": _FILE},
    "logins": {"type": "dict", "options": _LOGINS},
    "firewall": {"type": "dict", "options": _FIREWALL},
    "units": _ENTRIES | {"options": _UNIT},
    "restart": _SWITCH | {"default": True},
    "timeout": {"type": "int", "default": 300},
    "postgresql": {"type": "dict", "options": _POSTGRESQL},
    **drain.ARGUMENTS,
}


if __name__ == "__main__":
    execute(ARGUMENTS, ensure)
