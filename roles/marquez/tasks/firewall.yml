---
- name: New accounts for run_as_user cannot reach Marquez
  lineage.stack.ensure:
    firewall: "{{ __marquez_firewall }}"
