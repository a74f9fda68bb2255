---
- name: Duplicate datasets are looked for
  when: __lineage_verify_config.catalog is not none and not ansible_check_mode
  block:
    - name: Marquez's datasets are read
      lineage.stack.duplicate_datasets:
        marquez: "{{ __lineage_verify_config.catalog.marquez }}"
        timeout: "{{ __lineage_verify_config.catalog.timeout }}"
      delegate_to: "{{ __lineage_verify_config.catalog.host | default(inventory_hostname) }}"
      ignore_unreachable: true
      register: __lineage_verify_datasets

    - name: Duplicate datasets are pointed out
      lineage.stack.show:
        lines: "{{ lookup('lineage.stack.settings', 'lineage_verify', 'advice', found=__lineage_verify_datasets) }}"
