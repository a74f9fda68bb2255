---
- name: The scenario's hosts run
  hosts: localhost
  gather_facts: false
  vars:
    scenario: "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}"
    warm: "{{ groups.all | difference(sandbox_bare | default([])) }}"
  tasks:
    - name: The sandbox has a host for each one in the inventory
      ansible.builtin.command:
        argv: >-
          {{ [ansible_playbook_python, '-m', 'sandbox', 'up', scenario] + item.options
             + item.hosts | product([':' ~ sandbox_release | default(12)]) | map('join') | list }}
        chdir: "{{ playbook_dir }}/.."
      loop:
        - {hosts: "{{ warm }}", options: [--warm]}
        - {hosts: "{{ groups.all | difference(warm) }}", options: []}
      when: item.hosts | length > 0
      changed_when: true
      register: sandbox

    - name: The sandbox says which images it uses
      ansible.builtin.debug:
        msg: "{{ sandbox.results | map(attribute='stderr_lines', default=[]) | flatten | unique }}"
