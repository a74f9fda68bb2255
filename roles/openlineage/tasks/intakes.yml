---
- name: The intakes take the engines' events
  lineage.stack.ensure:
    units:
      - each: "{{ __openlineage_relays.intake_units }}"
    exclusive: [lineage-intake-*]
    pending: "{{ __openlineage_files.paths + _lineage_agent_result.paths }}"
  when: "'openlineage' in lookup('lineage.stack.settings', 'stack_host').roles and __openlineage_relays.intakes | length > 0"
