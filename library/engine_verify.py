#!/usr/bin/python

DOCUMENTATION = r"""
module: engine_verify
short_description: "Internal: run an engine's tiny job, and read that run back"
description: The run must be stored by each Marquez, and delivered by each other relay.
extends_documentation_fragment: lineage.stack.internal
options:
  engine: {description: The name of the engine's package., type: str, required: true}
  canary: {description: The arguments of that engine's canary., type: dict, required: true}
  namespace: {description: The job namespace., type: str, required: true}
  marquez:
    description: The connections that are read back.
    type: list
    elements: dict
    default: []
    suboptions:
      name: {description: The connection's name., type: str, required: true}
      url: {description: The address., type: str, required: true}
      username: {description: A user who may read., type: str}
      password: {description: That user's password., type: str}
      token: {description: A bearer token in place of the login., type: str}
      ca_cert: {description: The CA to trust., type: str}
      allow_http: {description: Lets the login travel unencrypted., type: bool, default: false}
  relays:
    description: The relays that the engine posts to.
    type: list
    elements: dict
    default: []
    suboptions:
      name: {description: The connection's name., type: str, required: true}
      url: {description: The address that the relay listens on., type: str, required: true}
  timeout: {description: Seconds in all., type: int, default: 300}
  lineage_timeout: {description: Seconds after the job's end., type: int, default: 30}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
proven: {description: Whether the lineage was found right., returned: success, type: bool}
hop: {description: The hop that broke., returned: failure, type: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.producers.proof import verify
from ansible_collections.lineage.stack.plugins.module_utils.verify.options import SERVICE_OPTIONS

NAME = {"name": {"type": "str", "required": True}}
ARGUMENTS = {
    "engine": {"type": "str", "required": True},
    "canary": {"type": "dict", "required": True, "no_log": True},
    "namespace": {"type": "str", "required": True},
    "marquez": {"type": "list", "elements": "dict", "default": [], "options": NAME | SERVICE_OPTIONS},
    "relays": {"type": "list", "elements": "dict", "default": [], "options": NAME | {"url": SERVICE_OPTIONS["url"]}},
    "timeout": {"type": "int", "default": 300},
    "lineage_timeout": {"type": "int", "default": 30},
}


if __name__ == "__main__":
    execute(ARGUMENTS, verify, masked=True)
