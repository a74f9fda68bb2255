---
- name: The bundle was made for the host's system
  lineage.stack.fail:
    msg: >-
      stack_bundle was made for {{ __bundle_settings.systems | join(' and ') }}, and this host is
      {{ _common_host.system }}. Add that to bundle_systems, and run bundle.yml again.
  when: _common_host.system not in __bundle_settings.systems

- name: The host has the bundle's wheels
  lineage.stack.wheel_folder:
    path: "{{ __bundle_settings.destination }}"
    source: "{{ __bundle_settings.source }}"
    files: "{{ __bundle_settings.files }}"
