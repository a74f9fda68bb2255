---
- name: The relays of removed connections give up their ports, and go on delivering
  lineage.stack.retired_relays:
    wanted: "{{ __openlineage_retirement.wanted }}"
    state: draining
