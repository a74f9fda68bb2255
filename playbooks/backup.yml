---
- name: Validate the inventory
  ansible.builtin.import_playbook: validate.yml

- name: The databases and secrets are backed up
  hosts: lineage_stack
  gather_facts: false
  become: true
  tasks:
    - name: Some host in this play keeps a database's secrets
      lineage.stack.fail:
        msg: >-
          Nothing was backed up: --limit leaves out the hosts that keep the secrets, or the inventory has no Airflow or
          Marquez that this collection installed.
      when: "'backup' not in ansible_play_hosts_all | map('extract', _common_plan.roles) | flatten"
      run_once: true  # noqa: run-once[task]

    - name: Each secrets host writes its archives
      ansible.builtin.include_role:
        name: lineage.stack.backup
        tasks_from: now
      when: "'backup' in _common_plan.roles[inventory_hostname]"

    - name: The monitor is asked for its critical problems
      ansible.builtin.import_role:
        name: lineage.stack.lineage_monitor
        tasks_from: problems
      when: "'lineage_monitor' in _common_plan.roles[inventory_hostname]"

    - name: The play ends with its verdict
      ansible.builtin.import_role:
        name: lineage.stack._common
        tasks_from: verdict
      tags: [always]
