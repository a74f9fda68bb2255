---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The lineage is proven
  hosts: lineage_stack
  gather_facts: false
  become: true
  tasks:
    - name: The stage proof is run
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: steps
      vars:
        _common_steps: "{{ _common_plan.steps.proof }}"
      tags: [always]

    - name: The play ends with its verdict
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: verdict
      tags: [always]
