---
- name: Marquez's database runs, and its server does not
  vars:
    __marquez_restoring: true
  block:
    - name: The host has a Docker engine
      ansible.builtin.import_role:
        name: lineage.stack.docker_engine
        tasks_from: deploy

    - name: The host is ready for Marquez
      ansible.builtin.import_tasks: prepare.yml

    - name: Marquez is configured
      ansible.builtin.import_tasks: configure.yml
