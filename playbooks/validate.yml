---
# With localhost in the pattern, an inventory without hosts fails instead of skipping every play.
- name: The inventory is sound
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: The inventory has no faults
      lineage.stack.validate:
      run_once: true  # noqa: run-once[task]
      register: __stack_plan

    - name: The stack's hosts are known
      ansible.builtin.group_by:
        key: lineage_stack
      when: inventory_hostname in __stack_plan.roles
      changed_when: false  # the group exists only in this run
