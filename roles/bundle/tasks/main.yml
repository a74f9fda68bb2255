---
- name: The host is checked
  ansible.builtin.include_role:
    name: lineage.stack.stack_host
    tasks_from: check
  when: __stack_host_facts is not defined

- name: The settings are known
  lineage.stack.settings:
    role: bundle
  register: __bundle_settings

- name: The bundle was made for this system
  ansible.builtin.fail:
    msg: >-
      stack_bundle was made for {{ __bundle_settings.value.systems | join(' and ') }}, and this host is
      {{ __stack_host_facts.system }}. Add that to bundle_systems, and run bundle.yml again.
  when: __stack_host_facts.system not in __bundle_settings.value.systems

- name: The host has its wheels
  lineage.stack.wheel_folder:
    path: "{{ __bundle_settings.value.destination }}"
    source: "{{ __bundle_settings.value.source }}"
    files: "{{ __bundle_settings.value.files }}"
