---
- name: The scenario's hosts run
  hosts: localhost
  gather_facts: false
  tasks:
    - name: The sandbox has a host for each one in the inventory
      ansible.builtin.command:
        argv: >-
          {{ [ansible_playbook_python, '-m', 'sandbox', 'up', lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME')]
             + groups.all | product([':' ~ sandbox_release | default(12)]) | map('join') | list }}
        chdir: "{{ playbook_dir }}/.."
      changed_when: true
      register: sandbox

    - name: The sandbox says which images it uses
      ansible.builtin.debug:
        var: sandbox.stderr_lines
