---
- name: The settings are known
  lineage.stack.settings:
    role: lineage_verify
  register: __lineage_verify_settings

- name: Lineage is proven
  ansible.builtin.include_tasks: prove.yml
  when: __lineage_verify_config.coverage.runs and not ansible_check_mode

- name: Datasets with two names are looked for
  ansible.builtin.include_tasks: twins.yml
  when: __lineage_verify_config.catalog is not none and not __lineage_verify_deploying and not ansible_check_mode

- name: The lineage tests and the silent tasks are shown
  ansible.builtin.debug:
    msg: "{{ __lineage_verify_tests.report | join('\n') }}"
  when: __lineage_verify_tests.report | default([]) | length > 0

- name: The result is kept
  ansible.builtin.import_tasks: note.yml
  vars:
    __lineage_verify_found:
      proven: "{{ [__lineage_verify_proof] if __lineage_verify_config.coverage.runs and not ansible_check_mode else [] }}"
      problems: "{{ __lineage_verify_config.coverage.problems + __lineage_verify_tests.problems | default([]) }}"
      notices: "{{ __lineage_verify_config.coverage.notices + __lineage_verify_tests.notices | default([]) }}"
