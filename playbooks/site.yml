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

- name: Sum up
  ansible.builtin.import_playbook: parts/summary.yml
