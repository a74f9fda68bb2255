---
# It does not start with validate.yml, which refuses the very bundle that this play renews.
- name: Download what hosts without internet need
  hosts: localhost
  gather_facts: false
  vars:
    ansible_become: false
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: The bundle is made
      ansible.builtin.import_role:
        name: lineage.stack.bundle
        tasks_from: make
