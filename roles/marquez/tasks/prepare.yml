---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.stack_host
  when: __stack_host_done is not defined

- name: The settings are known
  lineage.stack.settings:
    role: marquez
  register: __marquez_settings

- name: Marquez's secrets exist
  ansible.builtin.import_tasks: secrets.yml

- name: The host has a Docker engine
  ansible.builtin.include_role:
    name: lineage.stack.docker_engine

- name: The images are on the host
  lineage.stack.container_images:
    images: "{{ __marquez_settings.value.images }}"
    source: "{{ __marquez_settings.value.archive }}"
    postgres_data: "{{ __marquez_settings.value.data_dir }}/postgres"
    pull_advice: "{{ __docker_engine_notice | default(omit) }}"
  register: __marquez_images
