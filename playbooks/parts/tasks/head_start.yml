---
# Nobody collects these jobs. The task that needs one runs again in its own place, waits for the job's lock, and
# repeats an install that failed.
- name: The installs run in the background
  vars:
    __stack_head_start: 3600  # seconds
    ansible_async_dir: /run/lineage-stack-async
  block:
    - name: The host can reach the packages
      tags: [marquez, airflow]
      block:
        - name: The host is prepared
          ansible.builtin.include_role:
            name: lineage.stack.stack_host

    - name: Marquez is first, and so is what it needs
      tags: [marquez]
      block:
        - name: The Docker engine has a head start
          ansible.builtin.include_role:
            name: lineage.stack.docker_engine
            tasks_from: install
          when: "'docker_engine' in __stack_roles"

    - name: Airflow uses the time that Marquez takes
      tags: [airflow]
      block:
        - name: Airflow's environment has a head start
          ansible.builtin.include_role:
            name: lineage.stack.airflow
            tasks_from: head_start
          when: "'airflow' in __stack_roles"

        - name: PostgreSQL has a head start
          ansible.builtin.include_role:
            name: lineage.stack.postgresql
            tasks_from: install
          when: "'postgresql' in __stack_roles"
