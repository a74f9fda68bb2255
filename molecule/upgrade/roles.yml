---
- name: A user's own play deploys the stack
  hosts: solo
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
    stack_environment: upgrade
    airflow_version: 2.11.2
    airflow_dags: {path: "{{ playbook_dir }}/dags"}
    airflow_config:
      core: {parallelism: 2}
    gateway_enabled: true
  roles:
    - lineage.stack.stack_host
    - lineage.stack.lineage_agent
    - lineage.stack.tls
    - lineage.stack.docker_engine
    - role: lineage.stack.marquez
      marquez_pool_size: 7
    - lineage.stack.gateway
    - lineage.stack.openlineage
    - role: lineage.stack.postgresql
      postgresql_databases:
        - {name: shop, user: shop, password: shop-test-password}
    - role: lineage.stack.redis
      redis_password: redis-test-password
    - lineage.stack.airflow
    - lineage.stack.housekeeping
    - lineage.stack.backup
    - lineage.stack.lineage_monitor
    - role: lineage.stack.lineage_verify
      tags: [read]
    - role: lineage.stack.lineage_report
      tags: [read]
