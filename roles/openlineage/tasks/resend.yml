---
- name: The relays to the stack's own Marquez are known
  lineage.stack.settings:
    role: openlineage
    view: resend
  register: __openlineage_resend

- name: Marquez's last restore is read from its host
  lineage.stack.secrets:
    wanted: []
    generate: false
  delegate_to: "{{ __openlineage_resend.value.marquez_host or inventory_hostname }}"
  when: __openlineage_resend.value.spools | length > 0
  ignore_unreachable: true
  any_errors_fatal: false  # it would override ignore_unreachable
  register: __openlineage_restore

- name: The relays send the events since that restore's dump again
  lineage.stack.relay_resend:
    spools: "{{ __openlineage_resend.value.spools }}"
    notice: "{{ __openlineage_restore.restored.id }}"
    since: "{{ __openlineage_restore.restored.since }}"
  when: __openlineage_restore.restored | default(none) is mapping
