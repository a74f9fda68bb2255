---
- name: Write Airflow's files as its role does, into a folder
  hosts: airflow
  gather_facts: false
  vars_files: ["{{ roles_folder }}/airflow/vars/main.yml"]
  vars:
    _airflow_secrets:
      earlier: {}
      secrets:
        airflow_db_password: "{{ airflow_database.password }}"
        redis_password: "{{ redis_password }}"
        airflow_fernet_key: "{{ ('k' * 32) | b64encode }}"
        airflow_admin_password: key
        airflow_api_secret: key
        airflow_jwt_secret: key
        airflow_verify_password: key
  tasks:
    - name: The files are written
      lineage.stack.ensure:
        files:
          - path: "{{ out }}/airflow.cfg"
            template: "{{ roles_folder }}/airflow/templates/airflow.cfg.j2"
          - path: "{{ out }}/openlineage.yml"
            template: "{{ roles_folder }}/airflow/templates/openlineage.yml.j2"
          - path: "{{ out }}/airflow.env"
            content: "{{ __airflow_option_files.environment.content }}"
          - path: "{{ out }}/secrets/{name}"
            each: "{{ __airflow_run.secret_files }}"
