---
- name: The host is checked
  ansible.builtin.include_tasks: check.yml
  when: __stack_host_facts is not defined

- name: The host belongs to this environment and has its CAs
  lineage.stack.files:
    files:
      - path: /var/lib/lineage-stack/environment
        content: "{{ __stack_host_settings.value.environment }}\n"
      - path: /var/lib/lineage-stack/installation
        if: "{{ __stack_installation.value.id is not none }}"
        content: "{{ __stack_installation.value.id }}\n"
      - path: /var/lib/lineage-stack/inventory.json
        content: "{{ __stack_host_settings.value.inventory | to_json }}\n"
        keep: "{{ __stack_host_settings.value.named }}"
      - path: /usr/local/share/ca-certificates/lineage-stack.crt
        state: "{{ 'file' if __stack_host_settings.value.ca_cert else 'absent' }}"
        content: "{{ __stack_host_settings.value.ca_cert }}"
        quiet: true
  register: __stack_host_files

- name: The system trusts those CAs
  lineage.stack.system_trust:
    source: /usr/local/share/ca-certificates/lineage-stack.crt
    network: "{{ __stack_host_settings.value.network }}"
  when: __stack_host_files is changed or not __stack_host_facts.trusted or 'ca-certificates' not in __stack_host_facts.packages

- name: A host without internet has its wheels
  ansible.builtin.include_role:
    name: lineage.stack.bundle
  when: "'bundle' in __stack_host_settings.value.roles"

- name: Later roles know that the host is prepared
  ansible.builtin.set_fact:
    __stack_host_done: true
