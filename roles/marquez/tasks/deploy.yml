---
- name: The host is ready for Marquez
  ansible.builtin.import_tasks: prepare.yml

- name: Marquez's database is dumped before another image migrates it
  ansible.builtin.include_tasks: upgrade.yml
  when: __marquez_images.upgrade

- name: Marquez is configured
  ansible.builtin.import_tasks: configure.yml

- name: Marquez's server and UI run
  lineage.stack.ensure:
    units: "{{ (__marquez_database_units + __marquez_server_units) | selectattr('name', 'in', __marquez_config.units) }}"
    exclusive: [marquez-db.service, marquez-web.service]
    pending: "{{ __marquez_files.paths }}"
    timeout: 900
