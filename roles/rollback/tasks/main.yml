---
- name: The release, the configuration and the database are those from before
  ansible.builtin.import_tasks: undo.yml

- name: Marquez has the events since its dump again
  ansible.builtin.include_tasks: resend.yml
  when: not ansible_check_mode

- name: The play gets its verdict
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: verdict
