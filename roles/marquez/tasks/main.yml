---
- name: The host is ready for Marquez
  ansible.builtin.import_tasks: prepare.yml

- name: The image is not older than the database
  lineage.stack.marquez_version:
    image: "{{ __marquez_config.images.server }}"
    image_id: "{{ __marquez_images.ids.server }}"
  register: __marquez_version

- name: The database is backed up before another image migrates it
  ansible.builtin.include_tasks: upgrade.yml
  when: __marquez_version.upgrade

- name: Marquez is configured
  ansible.builtin.import_tasks: configure.yml

- name: Marquez runs
  ansible.builtin.import_tasks: services.yml
