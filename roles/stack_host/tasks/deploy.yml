---
- name: The host belongs to this environment, and trusts its CAs
  lineage.stack.ensure:
    network: "{{ __stack_host_settings.network }}"
    files:
      - path: /var/lib/lineage-stack/environment
        content: "{{ __stack_host_settings.environment }}\n"
      - path: /var/lib/lineage-stack/installation
        if: "{{ _common_installation.id is not none }}"
        content: "{{ _common_installation.id }}\n"
      - path: /var/lib/lineage-stack/inventory.json
        content: "{{ __stack_host_settings.inventory | to_json }}\n"
        keep: "{{ __stack_host_settings.named }}"
      - path: &cas /usr/local/share/ca-certificates/lineage-stack.crt
        state: "{{ 'file' if __stack_host_settings.ca_cert else 'absent' }}"
        content: "{{ __stack_host_settings.ca_cert }}"
        quiet: true
    trust: *cas
