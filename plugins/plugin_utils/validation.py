"""Validates a whole inventory without reaching a host."""

from . import registry
from .inventory import names, schema
from .inventory.hosts import Stack
from .inventory.topology import ATTACHED_GROUPS


def validate(stack: Stack) -> dict[str, list[str]]:
    """The roles that apply to each host. Faults and warnings collect on the stack."""
    names.check_groups(stack)
    if not stack.topology.members:
        stack.fault(
            f"The inventory has no host in the groups airflow or marquez, and none in {', '.join(ATTACHED_GROUPS)}, "
            "so nothing was deployed. "
            "Check the path after -i, any warning above that a file was not parsed, and the groups' names."
        )
    plan = {}
    for host in stack.members():
        names.check_names(host)
        _ = host.address  # deriving it reports its faults
        roles = registry.applying(host)
        plan[host.name] = list(roles)
        for name, role in roles.items():
            for variable in schema.variables_of(name):
                host[variable]
            role.settings(host)
    for role in registry.roles().values():
        role.check(stack)
    return plan
