---
- name: The host has its record and its CAs
  ansible.builtin.import_role:
    name: lineage.stack.stack_host
    tasks_from: deploy

- name: A host without internet has its wheels
  ansible.builtin.include_role:
    name: lineage.stack.bundle
    tasks_from: deploy
  when: "'bundle' in lookup('lineage.stack.settings', 'stack_host').roles"

- name: The agent is installed
  ansible.builtin.import_tasks: deploy.yml
