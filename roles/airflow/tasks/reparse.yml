---
# Airflow parses a file at once only if it is newer than its last parse, and these were staged before the switch.
- name: Airflow sees that the DAGs are new
  ansible.builtin.command:
    argv: [find, "{{ __airflow_code.path }}/dags", -type, f, -exec, touch, "{}", +]
  when: __stack_host_facts.airflow_release is not none and __airflow_code.files | length > 0
  changed_when: true
