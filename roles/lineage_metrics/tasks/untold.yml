---
- name: The verdict says that Prometheus was not told
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: note
  vars:
    _common_notices:
      - "Prometheus's targets are as they were, since this play leaves out a host. To renew them: site.yml --tags metrics"
