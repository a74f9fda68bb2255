---
- name: The monitor's units are gone
  lineage.stack.ensure:
    exclusive: "{{ __lineage_monitor_software.units }}"

- name: The monitor's settings are gone, with their passwords
  lineage.stack.ensure:
    files:
      - path: "{path}"
        each: "{{ __lineage_monitor_software.files }}"
        state: absent
