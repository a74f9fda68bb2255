---
- name: Marquez's secrets are read, or generated once
  lineage.stack.secrets:
    wanted: "{{ __marquez_settings.value.secrets.wanted }}"
    data: "{{ __marquez_settings.value.secrets.data }}"
  delegate_to: "{{ __marquez_settings.value.secrets.host }}"
  register: __marquez_secrets
  no_log: true

- name: No secret of Marquez is lost
  ansible.builtin.fail:
    msg: "On {{ __marquez_settings.value.secrets.host }}: {{ __marquez_secrets.problem }}"
  when: __marquez_secrets.problem is not none
