---
# A backup is most wanted just before an upgrade, when the live agent is still the one from before.
- name: The host has this collection's backup programs, beside the live agent
  lineage.stack.ensure:
    code: "{{ __lineage_agent_code | combine({'switch': ['/opt/lineage-agent/backup-src']}) }}"
