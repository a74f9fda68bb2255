---
- name: Airflow is deployed
  ansible.builtin.import_tasks: deployed.yml

- name: The user's code is staged
  ansible.builtin.import_tasks: code.yml

- name: Nothing but DAGs has changed
  ansible.builtin.fail:
    msg: Plugins, modules or local settings have changed too, and they need a restart. Use the tag airflow.
  when: __airflow_code.paths | select('search', '/[.]digests/(plugins|modules|config)$') | length > 0

# Declared connections and variables are not applied here, so the test sees only the stored ones.
- name: They import under the live release
  lineage.stack.airflow_import_test:
    release: "{{ __stack_host_facts.airflow_release }}"
    code: "{{ __airflow_code.path }}"
    environment: "{{ __airflow_run.candidate_environment }}"
    content: {variables: {}, connections: []}

- name: The DAGs are switched in
  lineage.stack.files:
    files:
      - path: /opt/airflow/code/current
        state: link
        target: "{{ __airflow_code.path }}"

- name: The new DAGs are parsed at once
  ansible.builtin.import_tasks: reparse.yml
