---
# With localhost in the pattern, an inventory without hosts fails instead of skipping every play.
- name: The inventory is valid
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: The inventory has no faults
      lineage.stack.validate:
      run_once: true  # noqa: run-once[task]
      register: _common_plan
      tags: [always]

    - name: The stack's hosts are known
      ansible.builtin.group_by:
        key: lineage_stack
      when: inventory_hostname in _common_plan.roles
      changed_when: false  # the group exists only in this run
      tags: [always]
