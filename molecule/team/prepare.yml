---
- name: A Trino is installed by hand
  ansible.builtin.import_playbook: trino.yml

- name: There is a second backend
  ansible.builtin.import_playbook: ../catalog.yml
