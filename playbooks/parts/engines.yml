---
- name: Engines that were already there report their lineage
  hosts: lineage_stack
  gather_facts: false
  become: true
  vars_files: [vars/roles.yml]
  tasks:
    - name: An Airflow that was already there is set up
      tags: [lineage, airflow_existing]
      block:
        - name: That Airflow has the provider
          ansible.builtin.include_role:
            name: lineage.stack.airflow_existing
          when: "'airflow_existing' in __stack_roles"

    - name: Spark is set up
      tags: [lineage, spark]
      block:
        - name: Spark has the listener
          ansible.builtin.include_role:
            name: lineage.stack.spark_lineage
          when: "'spark_lineage' in __stack_roles"

    - name: Trino is set up
      tags: [lineage, trino]
      block:
        - name: Trino has the listener
          ansible.builtin.include_role:
            name: lineage.stack.trino_lineage
          when: "'trino_lineage' in __stack_roles"

    # Only now has every producer left them.
    - name: Connections that the inventory no longer has are drained
      tags: [lineage, airflow]
      block:
        - name: Their relays are gone
          ansible.builtin.include_role:
            name: lineage.stack.openlineage
            tasks_from: retire
          when: __stack_host_facts.relays | default([]) | difference(__stack_host_settings.value.relays) | length > 0
