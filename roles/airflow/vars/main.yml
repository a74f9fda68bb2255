---
__airflow_config: "{{ lookup('lineage.stack.settings', 'airflow') }}"
__airflow_keys: "{{ lookup('lineage.stack.settings', 'airflow', 'keys') }}"
__airflow_run: >-
  {{ lookup('lineage.stack.settings', 'airflow', 'runtime',
            keys=_airflow_secrets, gateway=_common_gateway | default({}), api=__airflow_webserver | default({})) }}
__airflow_locks: "{{ __airflow_asked.locks | default({}) | combine(__airflow_resolved.locks | default({})) }}"
__airflow_release: "{{ __airflow_staged.environment.path | default(_common_host.airflow_release) }}"
__airflow_is_new: "{{ __airflow_release != _common_host.airflow_release or __airflow_staged.code.files | length > 0 }}"
__airflow_plan: "{{ lookup('lineage.stack.settings', 'lineage_plan') }}"
# Those whose live code is about to change.
__airflow_planners: >-
  {{ __airflow_plan.hosts | select('in', ansible_play_hosts) | map('extract', hostvars)
     | selectattr('__airflow_staged', 'defined') | selectattr('__airflow_staged.code.files')
     | selectattr('_common_host.airflow_release') | map(attribute='inventory_hostname') | list }}
__airflow_project_packages: "{{ (__airflow_git if __airflow_config.code.git else __airflow_config.code).system_packages }}"
__airflow_system_packages: "{{ __airflow_config.release.system_packages + __airflow_project_packages }}"
__airflow_code:
  root: /opt/airflow/code
  live: /opt/airflow/code/current
  group: airflow
  folders: "{{ __airflow_config.code.folders }}"
  project: "{{ __airflow_config.code.project }}"
  host_project: "{{ __airflow_git.project if __airflow_config.code.git else none }}"
  host_folders: "{{ {'dags': __airflow_git.path} if __airflow_config.code.git and not __airflow_git.project else {} }}"
  contents: >-
    {{ dict(__airflow_config.code.ours
            | zip(query('ansible.builtin.file', *__airflow_config.code.ours.values(), rstrip=false)))
       | combine(__airflow_config.code.notes, __airflow_git.notes if __airflow_config.code.git else {}) }}
  programs: "{{ __airflow_dbt_commands if __airflow_config.dbt else {} }}"
  links: >-
    {{ {'dags/lineage_canary.json': '/opt/airflow/code/canary.json'}
       | combine({'dbt-env': __airflow_dbt.environment.path} if __airflow_dbt.environment is defined else {}) }}
  kept_links: "{{ ['dbt-env'] if __airflow_config.dbt else [] }}"
__airflow_dbt_commands:
  dbt-bin/dbt: &launcher "{{ lookup('ansible.builtin.file', 'dbt-launcher.sh', rstrip=false) }}"
  dbt-bin/dbt-ol: *launcher
__airflow_follower: "{{ __airflow_config.code.follower }}"
__airflow_option_files:
  environment:
    path: /etc/airflow/airflow.env
    content: "{{ __airflow_run.environment | lineage.stack.to_env_file }}"
    group: airflow
    mode: "0640"
    secret: true
  options:
    path: /etc/airflow/airflow.cfg
    template: airflow.cfg.j2
    group: airflow
    mode: "0640"
__airflow_other_files:
  - path: /etc/airflow/secrets/{name}
    each: "{{ __airflow_run.secret_files }}"
    group: airflow
    mode: "0640"
    secret: true
  - path: "{path}"
    each: "{{ __airflow_run.openlineage.ca_files }}"
  - path: /etc/airflow/openlineage.yml
    template: openlineage.yml.j2
    group: airflow
    mode: "0640"
    secret: "{{ __airflow_run.openlineage.secret }}"
    keep: "{{ __airflow_run.openlineage.unread }}"
  - path: /etc/airflow/login.json
    content: "{{ __airflow_run.login | to_json }}"
    group: airflow
    mode: "0640"
    secret: true
  - path: /etc/airflow/ldap-ca.pem
    state: "{{ 'file' if __airflow_run.ldap_ca else 'absent' }}"
    content: "{{ __airflow_run.ldap_ca }}"
  - path: /etc/airflow/webserver_config.py
    content: "{{ lookup('ansible.builtin.file', 'webserver_config.py', rstrip=false) }}"
  - path: "{path}"
    each: "{{ __airflow_config.writable_paths }}"
    state: directory
    owner: airflow
    group: airflow
    mode: "2770"
    keep: true
  - "{{ __airflow_config.run_notes }}"
  - path: /etc/sudoers.d/airflow
    state: "{{ 'file' if __airflow_config.run_as_users else 'absent' }}"
    template: sudoers.j2
    mode: "0440"
    validate: [visudo, -c, -q, -f, "%s"]
  - path: /usr/local/bin/airflow
    template: airflow.j2
    mode: "0755"
  - path: /etc/systemd/system/airflow.target
    template: airflow.target.j2
  - path: /etc/systemd/system/{name}
    each: "{{ __airflow_run.units }}"
    template: airflow.service.j2
  - path: /etc/airflow/applied/{name}
    each: "{{ __airflow_run.applied }}"
    mode: "0600"
    secret: true
__airflow_declared_file:
  path: /etc/airflow/declared.json
  content: "{{ __airflow_run.declared | to_json }}\n"
# What makes one of the other files differ, by a pattern of its path.
__airflow_causes:
  /applied/airflow_config$: a port or a log folder in airflow_config, airflow_remote_logs or airflow_secrets_backend
  /applied/airflow_port$: airflow_port
  /applied/airflow_url$: Airflow's URL
  /applied/airflow_executor$: airflow_executor
  /applied/airflow_smtp$: airflow_smtp
  /applied/airflow_database$|/secrets/sql_: airflow_database or PgBouncer
  /applied/airflow_lineage$|/openlineage.yml$|/ca-|/lineage-runs$: airflow_lineage or its connections
  /secrets/(?!sql_): a key or Redis's address
  /login.json$|/ldap-ca.pem$: airflow_ldap or airflow_oidc
  /sudoers.d/: airflow_run_as_users
  /systemd/: a unit's overrides, queues or writable paths
