---
- name: The scenario's hosts are gone
  hosts: localhost
  gather_facts: false
  tasks:
    - name: The sandbox has no such stack
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, sandbox, down, "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}"]
        chdir: "{{ playbook_dir }}/.."
      changed_when: true
