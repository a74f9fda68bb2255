---
- name: Marquez's last restore is read from its host
  lineage.stack.secrets:
    generate: false
  delegate_to: "{{ __openlineage_resend.marquez_host or inventory_hostname }}"
  when: __openlineage_resend.spools | length > 0
  ignore_unreachable: true
  any_errors_fatal: false  # it would override ignore_unreachable
  register: __openlineage_restore

- name: The relays send the events since that restore's dump again
  lineage.stack.relay_resend:
    spools: "{{ __openlineage_resend.spools }}"
    notice: "{{ __openlineage_restore.restored.id }}"
    since: "{{ __openlineage_restore.restored.since }}"
  when: __openlineage_restore.restored | default(none) is mapping
