#!/usr/bin/python
"""Keep other accounts of the host from Marquez."""

from __future__ import annotations

DOCUMENTATION = r"""
module: marquez_firewall
short_description: Keep other accounts of the host from Marquez
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Writes the iptables rules that C(marquez-firewall.service) loads at boot, and loads them if the live ones differ.
  - Root and the accounts of people, whose numbers start at 1000, are always allowed unless they are denied by name.
extends_documentation_fragment:
  - lineage.stack.modes
options:
  ports:
    description: Marquez's loopback ports. Its containers' own addresses are always covered.
    type: list
    elements: int
    required: true
  allowed:
    description: System accounts that may connect.
    type: list
    elements: str
    default: []
  login:
    description: The account with which Ansible logs in, which may connect too.
    type: str
  denied:
    description: Accounts that may not connect, whatever else allows them.
    type: list
    elements: str
    default: []
  denied_units:
    description: Units whose accounts are denied.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: DAGs cannot reach Marquez
  lineage.stack.marquez_firewall:
    ports: [5000, 5001]
    allowed: [lineage-relay]
    denied: [airflow]
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.marquez_firewall import reconcile
from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute

ARGUMENTS = {
    "ports": {"type": "list", "elements": "int", "required": True},
    "allowed": {"type": "list", "elements": "str", "default": []},
    "login": {"type": "str"},
    "denied": {"type": "list", "elements": "str", "default": []},
    "denied_units": {"type": "list", "elements": "str", "default": []},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), reconcile)


if __name__ == "__main__":
    main()
