---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The change of the DAGs is planned
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  check_mode: false  # nothing live changes, and there is no plan without staged code
  tasks:
    - name: One host plans for the whole stack
      ansible.builtin.include_role:
        name: lineage.stack.lineage_plan
        rolespec_validate: false
