---
- name: The verdict says how other inventories' hosts send their events again
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: note
  vars:
    _common_notices:
      - >-
        On hosts of other inventories that send to this Marquez, run:
        sudo lineage-agent replay --since {{ '%Y-%m-%dT%H:%M:%SZ' | strftime(_restore_since, utc=true) }}
  when: _restore_since is not none
