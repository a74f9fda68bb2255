---
- name: Airflow is deployed
  ansible.builtin.import_tasks: deployed.yml

# Declared connections and variables are not applied here, so the test must not see them either.
- name: The user's code is staged and tested
  ansible.builtin.import_tasks: code.yml
  vars:
    __airflow_test_release: "{{ __airflow_live.stat.lnk_source }}"
    __airflow_test_content: {variables: {}, connections: []}

- name: Nothing but DAGs has changed
  ansible.builtin.fail:
    msg: Plugins, modules or local settings have changed too, and they need a restart. Use the tag airflow.
  when: __airflow_code.paths | select('search', '/[.]digests/(plugins|modules|config)$') | length > 0

- name: The DAGs are switched in
  lineage.stack.files:
    files:
      - path: /opt/airflow/code/current
        state: link
        target: "{{ __airflow_code.path }}"
