---
- name: The verdict says that the engine's restart is pending
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: note
  vars:
    _common_notices: ["{{ __docker_engine_pending }}"]
  when: _docker_engine_result.stale | length > 0
