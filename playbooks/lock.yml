---
# It does not start with validate.yml, which refuses the very lock file that this play writes.
- name: Write Airflow's lock to a file
  hosts: "{{ (groups.airflow_scheduler | default(groups.airflow | default([]), true))[:1] or 'localhost' }}"
  gather_facts: false
  become: true
  tasks:
    - name: The inventory has an Airflow
      lineage.stack.fail:
        msg: The inventory has no host in the groups airflow or airflow_scheduler. Check the path after -i.
      when: group_names is not contains 'airflow' and group_names is not contains 'airflow_scheduler'

    - name: The lock is written
      ansible.builtin.import_role:
        name: lineage.stack.airflow
        tasks_from: lock
