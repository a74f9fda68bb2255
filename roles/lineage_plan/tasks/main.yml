---
- name: A host of the play can make the plan
  lineage.stack.fail:
    msg: >-
      The plan takes a scheduler or a worker that is in the play and can read the graph: its lineage must go to a
      Marquez and, if that is behind a gateway, it must have the monitor.
  when: __lineage_plan_host == ''
  run_once: true  # noqa: run-once[task]

- name: That host stages the DAGs and makes the plan
  ansible.builtin.include_role:
    name: lineage.stack.airflow
    tasks_from: only_plan
    rolespec_validate: false
  when: inventory_hostname == __lineage_plan_host
