---
- name: The release and the DAGs are ready beside the live ones
  ansible.builtin.import_tasks: prepare.yml

- name: They are live
  ansible.builtin.import_tasks: activate.yml
