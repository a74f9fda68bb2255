---
- name: The monitor's units and files are known
  lineage.stack.settings:
    role: lineage_monitor
    view: software
  register: __lineage_monitor_software

- name: The monitor's units are gone
  lineage.stack.services:
    exclusive: "{{ __lineage_monitor_software.value.units }}"

- name: So are its settings, with their passwords
  lineage.stack.files:
    files:
      - path: "{path}"
        each: "{{ __lineage_monitor_software.value.files }}"
        state: absent
