---
- name: Judge the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The databases and secrets are backed up
  hosts: lineage_stack
  gather_facts: false
  become: true
  tasks:
    - name: Some host in this play keeps a database's secrets
      ansible.builtin.fail:
        msg: >-
          Nothing was backed up: --limit leaves out the hosts that keep the secrets, or the inventory has no Airflow or
          Marquez that this collection installed.
      when: "'backup' not in ansible_play_hosts_all | map('extract', __stack_plan.roles) | flatten"
      run_once: true  # noqa: run-once[task]

    - name: Each of them writes its archives
      ansible.builtin.include_role:
        name: lineage.stack.backup
        tasks_from: now
      when: "'backup' in __stack_plan.roles[inventory_hostname]"

- name: Sum up
  ansible.builtin.import_playbook: parts/summary.yml
