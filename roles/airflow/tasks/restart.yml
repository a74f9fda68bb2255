---
# Running tasks report to the webserver as they finish, so it must be back before their unit begins to stop.
- name: Units with changed inputs are restarted
  lineage.stack.services:
    units: "{{ __airflow_run.units | rejectattr('runs_tasks') }}"
    pending: "{{ __airflow_pending }}"

- name: So is the unit that runs tasks, once they have ended
  lineage.stack.services:
    units: "{{ __airflow_run.units | selectattr('runs_tasks') }}"
    pending: "{{ __airflow_pending }}"
