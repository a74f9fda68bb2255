---
- name: Judge the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Check the engines
  ansible.builtin.import_playbook: parts/check_engines.yml

- name: Deploy
  ansible.builtin.import_playbook: parts/deploy.yml

- name: Apply one kind of change
  ansible.builtin.import_playbook: parts/shortcuts.yml

- name: Switch lineage on for the engines
  ansible.builtin.import_playbook: parts/engines.yml

- name: Set up the examples
  ansible.builtin.import_playbook: parts/examples.yml

- name: Set the timers
  ansible.builtin.import_playbook: parts/upkeep.yml

- name: Set the backup timer
  ansible.builtin.import_playbook: parts/backups.yml

- name: Set the monitor
  ansible.builtin.import_playbook: parts/monitor.yml

- name: Prove the lineage
  ansible.builtin.import_playbook: parts/prove.yml

- name: Prove the engines' lineage
  ansible.builtin.import_playbook: parts/prove_engines.yml

- name: Nothing was left out
  hosts: lineage_stack
  gather_facts: false
  tags: [always]
  tasks:
    - name: Every host was reached
      ansible.builtin.fail:
        msg: This host could not be reached, and is as it was. Run site.yml again when it is back.
      when: __stack_host_facts is unreachable
