---
- name: The host has the agent
  ansible.builtin.include_role:
    name: lineage.stack.lineage_agent
  when: __lineage_agent_done is not defined

- name: Marquez is stopped, and its way back is saved
  ansible.builtin.include_role:
    name: lineage.stack.rollback
    tasks_from: save
  vars:
    __rollback_upgraded: marquez

- name: The database belongs to the new image from now on
  lineage.stack.marquez_version:
    image: "{{ __marquez_config.images.server }}"
    image_id: "{{ __marquez_images.ids.server }}"
    accept: true
