---
- name: Airflow is deployed
  ansible.builtin.import_tasks: deployed.yml

- name: Airflow's other files are compared with the inventory
  lineage.stack.ensure:
    files: "{{ __airflow_other_files }}"
  check_mode: true
  changed_when: false  # it only compares
  register: __airflow_others

- name: Nothing but options and the environment has changed
  lineage.stack.fail:
    msg: >-
      The tag config changes only airflow.cfg and airflow.env, and more is pending:
      {% for pattern, cause in __airflow_causes.items() if __airflow_others.paths | select('search', pattern) | list %}
      {{- cause }}; {% endfor %}see {{ __airflow_others.paths | join(', ') }}.
      Nothing was applied. Run site.yml without tags.
  when: __airflow_others.paths | length > 0

- name: Airflow's options and environment are in place
  lineage.stack.ensure:
    files: "{{ __airflow_option_files.values() }}"
  register: __airflow_files

- name: The units that read a changed one have restarted
  ansible.builtin.import_tasks: services.yml
  vars:
    __airflow_pending: "{{ __airflow_files.paths }}"
