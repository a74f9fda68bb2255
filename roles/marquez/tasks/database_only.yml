---
- name: The host is ready for Marquez
  ansible.builtin.import_tasks: prepare.yml

- name: Marquez is configured
  ansible.builtin.import_tasks: configure.yml

- name: Marquez's database runs
  lineage.stack.services:
    units: "{{ __marquez_database_units }}"
    pending: "{{ __marquez_files.paths }}"
