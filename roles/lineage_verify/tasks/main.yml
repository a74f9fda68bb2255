---
- name: The settings are known
  lineage.stack.settings:
    role: lineage_verify
  register: __lineage_verify_settings

- name: Lineage is proven
  ansible.builtin.include_tasks: prove.yml
  when: __lineage_verify_settings.value.skipped is none and not ansible_check_mode

- name: Datasets with two names are looked for
  ansible.builtin.include_tasks: twins.yml
  when: __lineage_verify_config.catalog is not none and not __lineage_verify_deploying and not ansible_check_mode

- name: The DAGs' lineage is reported
  ansible.builtin.include_tasks: report.yml
  when: __lineage_verify_tests.report | default([]) | length > 0

- name: The result is shown
  ansible.builtin.debug:
    msg: "{{ [__lineage_verify_verdict] + __lineage_verify_settings.value.summary }}"
