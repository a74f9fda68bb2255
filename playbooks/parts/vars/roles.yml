---
# A host that was away when it was checked gets nothing.
__stack_roles: "{{ [] if __stack_host_facts | default({}) is unreachable else __stack_plan.roles[inventory_hostname] }}"
