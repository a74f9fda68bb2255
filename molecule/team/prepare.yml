---
- name: A Trino is installed by hand
  ansible.builtin.import_playbook: trino.yml
