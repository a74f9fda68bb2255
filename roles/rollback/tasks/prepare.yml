---
- name: The programs that a dump needs are installed
  lineage.stack.ensure:
    packages: "{{ __rollback_config.packages }}"
    network: "{{ __rollback_config.network }}"
  delegate_to: "{{ __rollback_config.secrets_host }}"
  run_once: true  # noqa: run-once[task]
  when: __rollback_config.packages | length > 0
  register: __rollback_packages
