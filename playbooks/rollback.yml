---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The last upgrade is undone
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tasks:
    - name: The release, the configuration and the database are those from before
      ansible.builtin.import_role:
        name: lineage.stack.rollback
        tasks_from: undo

- name: Marquez has the events since its dump again
  hosts: lineage_stack
  gather_facts: false
  become: true
  tasks:
    - name: The lost events are sent again
      ansible.builtin.include_role:
        name: lineage.stack.rollback
        tasks_from: resend
      when: not ansible_check_mode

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
