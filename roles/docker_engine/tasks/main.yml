---
- name: The inventory and the host are checked
  ansible.builtin.import_role:
    name: lineage.stack._common
    tasks_from: check
  vars:
    _common_role: docker_engine

- name: The host has its record and its CAs
  ansible.builtin.import_role:
    name: lineage.stack.stack_host
    tasks_from: deploy

- name: The Docker engine runs
  ansible.builtin.import_tasks: deploy.yml

- name: A pending restart is pointed out
  lineage.stack.show:
    lines: ["{{ __docker_engine_pending }}"]
  when: _docker_engine_result.stale | length > 0
