---
- name: Every host can take its part
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: The host is checked
      ansible.builtin.import_role:
        name: lineage.stack.stack_host
        tasks_from: check

    - name: Archives that leave the host can be encrypted
      ansible.builtin.include_role:
        name: lineage.stack.backup
        tasks_from: check
      when: __stack_host_settings.value.sends_backups and __stack_host_facts is not unreachable

- name: Marquez and the gateways run
  hosts: lineage_stack
  gather_facts: false
  become: true
  vars_files: [vars/roles.yml]
  tasks:
    - name: A new host starts its long installs at once
      ansible.builtin.include_tasks: tasks/head_start.yml
      tags: [marquez, airflow]
      when:
        - __stack_host_facts.new | default(false) and not ansible_check_mode
        - "['docker_engine', 'airflow', 'postgresql'] | intersect(__stack_roles) | length > 0"
        # A background task's arguments pass through a file, so a URL with a login gets no head start.
        - "'@' not in __stack_host_settings.value.network | to_json"

    - name: The base is there
      tags: [marquez, gateway, lineage, airflow]
      block:
        - name: The host has the agent, and a certificate if it serves others
          ansible.builtin.include_role:
            name: lineage.stack.{{ __stack_role }}
          loop: "{{ ['lineage_agent', 'tls'] | select('in', __stack_roles) }}"
          loop_control:
            loop_var: __stack_role

        - name: The units of jobs that the host has left are gone
          lineage.stack.services:
            exclusive: "{{ __stack_host_facts.retired_units }}"
            drain_timeout: "{{ __stack_host_settings.value.drain.drain_timeout }}"
            kill_tasks: "{{ __stack_host_settings.value.drain.kill_tasks }}"
          when: __stack_host_facts.retired_units | default([]) | length > 0

    - name: Marquez is deployed
      tags: [marquez]
      block:
        - name: Marquez runs
          ansible.builtin.include_role:
            name: lineage.stack.marquez
          when: "'marquez' in __stack_roles"

    # It leads to Airflow's port, so a change of that is whole only with it.
    - name: The gateway is deployed
      tags: [gateway, airflow]
      block:
        - name: The gateway runs
          ansible.builtin.include_role:
            name: lineage.stack.gateway
          when: "'gateway' in __stack_roles"

    - name: A restore is finished
      tags: [marquez]
      block:
        - name: The events that the restore set aside are in Marquez again
          ansible.builtin.include_role:
            name: lineage.stack.restore
            tasks_from: resend
          when: "'marquez' in __stack_roles and __stack_host_facts.unsent"

- name: Airflow runs
  hosts: lineage_stack
  gather_facts: false
  become: true
  any_errors_fatal: true
  vars_files: [vars/roles.yml]
  tasks:
    - name: Lineage has its way out
      tags: [lineage, airflow]
      block:
        - name: The relays run
          ansible.builtin.include_role:
            name: lineage.stack.openlineage
          when: "'openlineage' in __stack_roles"

    # Nothing that a running Airflow depends on changes until the new release and its DAGs have passed their tests.
    - name: Airflow is deployed
      tags: [airflow]
      block:
        - name: Airflow's secrets are known
          ansible.builtin.include_role:
            name: lineage.stack.airflow
            tasks_from: secrets
          when: "'airflow' in __stack_roles or 'postgresql' in __stack_roles"

        - name: The release and the DAGs are ready
          ansible.builtin.include_role:
            name: lineage.stack.airflow
            tasks_from: prepare
          when: "'airflow' in __stack_roles"

        - name: Airflow's database runs
          ansible.builtin.include_role:
            name: lineage.stack.postgresql
          vars:
            __postgresql_stack_databases: "{{ __airflow_databases.value }}"
          when: "'postgresql' in __stack_roles"

        - name: Airflow's broker runs
          ansible.builtin.include_role:
            name: lineage.stack.redis
          vars:
            redis_password: "{{ __airflow_secrets.secrets.redis_password }}"
          when: "'redis' in __stack_roles"

        - name: The release and the DAGs are live
          ansible.builtin.include_role:
            name: lineage.stack.airflow
            tasks_from: activate
          when: "'airflow' in __stack_roles"

        - name: New accounts for run_as_user cannot reach Marquez
          ansible.builtin.include_role:
            name: lineage.stack.marquez
            tasks_from: firewall
          when: "['airflow', 'marquez'] is subset(__stack_roles) and __airflow_settings.value.run_as_users | length > 0"
