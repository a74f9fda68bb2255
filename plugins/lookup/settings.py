"""Derives a role's settings without a task."""

from __future__ import annotations

DOCUMENTATION = r"""
name: settings
short_description: "Internal: derive a role's settings from the inventory"
version_added: 0.1.0
author: Lineage Stack contributors (!UNKNOWN)
description:
  - Calls a function of the role's settings for the task's host. Other keywords are that function's arguments.
  - It is internal to the collection, and can change in any release.
options:
  _terms: {description: The role and then the function. The default function is C(settings)., required: true}
  host: {description: Another host to derive them for., type: str}
"""

import json
from typing import Any, cast

from ansible._internal._task import TaskContext
from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase
from ansible.template import Templar
from ansible.utils.vars import transform_to_native_types

from ..plugin_utils.controller import refusal, stack_of, view
from ..plugin_utils.inventory.hosts import Stack

# Ansible evaluates a variable at each use. It forks for each task on each host, so these last for one of those.
_stacks: list[Stack] = []
_derived: dict[str, Any] = {}


class LookupModule(LookupBase):
    def run(self, terms: Any, variables: Any = None, **kwargs: Any) -> list[Any]:
        role, name = (*terms, "settings")[:2]
        inputs = transform_to_native_types(kwargs, redact=False)
        key = json.dumps([role, name, inputs], default=str)
        if key not in _derived:
            if not _stacks:
                task = cast(TaskContext, TaskContext.current()).task
                _stacks.append(stack_of(task, cast(Templar, self._templar), variables, role))
            value = view(_stacks[0], inputs.pop("host", variables["inventory_hostname"]), role, name, inputs)
            if message := refusal(_stacks[0]):
                raise AnsibleError(message)
            _derived[key] = value
        return [_derived[key]]
