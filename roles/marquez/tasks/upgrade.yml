---
- name: Marquez is stopped, and its rollback point is saved
  ansible.builtin.import_role:
    name: lineage.stack.rollback
    tasks_from: save
  vars:
    _rollback_component: marquez

- name: Marquez's database belongs to the new image from now on
  lineage.stack.marquez_images:
    images:
      server: "{{ __marquez_config.images.server }}"
    version: accepted
