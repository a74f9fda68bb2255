#!/usr/bin/python

DOCUMENTATION = r"""
module: validate
short_description: Validate the whole inventory without reaching a host
version_added: 0.1.0
author: Lineage Stack contributors (!UNKNOWN)
description:
  - Runs on the controller, and reports all faults at once.
extends_documentation_fragment: lineage.stack.modes
options: {}
"""

EXAMPLES = r"""
- name: Validate the whole inventory without reaching a host
  lineage.stack.validate:
"""

RETURN = r"""
worker_slots: {description: The tasks that all Celery workers can run at once., returned: success, type: int}
roles:
  description: The roles that apply to each host.
  returned: success
  type: dict
steps:
  description: For the collection's own playbooks.
  returned: success
  type: dict
"""
