---
- name: The host has a live release
  lineage.stack.fail:
    msg: >-
      The plan and the tags dags and config need a running Airflow, and this host has none. Run site.yml without tags first.
  when: _common_host.airflow_release is none

- name: Airflow's secrets are known
  ansible.builtin.import_tasks: secrets.yml
  vars:
    __airflow_secrets_in_use: true

- name: The webserver's CA is known
  ansible.builtin.import_tasks: read_webserver.yml

- name: The live release is the inventory's
  lineage.stack.fail:
    msg: >-
      airflow_version is {{ __airflow_config.release.version }}, and {{ _common_host.airflow_release | basename }}
      is live. An upgrade takes more than the plan and the tags dags and config: run site.yml without tags.
  when: not (_common_host.airflow_release | basename).startswith(__airflow_config.release.version ~ '-')
