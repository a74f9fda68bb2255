---
- name: There is a second backend
  ansible.builtin.import_playbook: ../catalog.yml
