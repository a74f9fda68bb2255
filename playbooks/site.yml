---
- name: Judge the inventory
  ansible.builtin.import_playbook: validate.yml

- name: Deploy
  ansible.builtin.import_playbook: parts/deploy.yml

- name: Set the timers
  ansible.builtin.import_playbook: parts/upkeep.yml

- name: Set the backup timer
  ansible.builtin.import_playbook: parts/backups.yml

- name: Prove the lineage
  ansible.builtin.import_playbook: parts/prove.yml

- name: Nothing was left out
  hosts: lineage_stack
  gather_facts: false
  tags: [always]
  tasks:
    - name: Every host was reached
      ansible.builtin.fail:
        msg: This host could not be reached, and is as it was. Run site.yml again when it is back.
      when: __stack_host_facts is unreachable
