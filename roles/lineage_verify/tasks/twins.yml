---
- name: Marquez's datasets are read
  lineage.stack.marquez_namesakes:
    marquez: "{{ __lineage_verify_config.catalog.marquez }}"
    timeout: "{{ __lineage_verify_config.catalog.timeout }}"
  delegate_to: "{{ __lineage_verify_config.catalog.host }}"
  ignore_unreachable: true
  any_errors_fatal: false  # it would override ignore_unreachable
  register: __lineage_verify_namesakes

- name: The twins among them are known
  lineage.stack.settings:
    role: lineage_verify
    view: advice
    inputs:
      found: "{{ __lineage_verify_namesakes }}"
  register: __lineage_verify_twins

# As one text, so that the aliases print as they are to be written.
- name: The twins are pointed out
  ansible.builtin.debug:
    msg: "{{ __lineage_verify_twins.value | join('\n') }}"
  when: __lineage_verify_twins.value | length > 0
