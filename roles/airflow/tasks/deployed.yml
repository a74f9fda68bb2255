---
- name: The live release is read
  ansible.builtin.stat:
    path: /opt/airflow/current
    get_checksum: false
    get_mime: false
    get_attributes: false
  register: __airflow_live

- name: The host has one
  ansible.builtin.fail:
    msg: The tags dags and config change a running Airflow, and this host has none. Run site.yml without tags first.
  when: not __airflow_live.stat.exists

- name: Airflow's secrets are known
  ansible.builtin.import_tasks: secrets.yml
  vars:
    __airflow_secrets_in_use: true

- name: Airflow's settings are known
  ansible.builtin.import_tasks: settings.yml

- name: The live release is the inventory's
  ansible.builtin.fail:
    msg: >-
      airflow_version is {{ __airflow_config.release.version }}, and {{ __airflow_live.stat.lnk_source | basename }} is live.
      An upgrade takes more than the tags dags and config: run site.yml without tags.
  when: not (__airflow_live.stat.lnk_source | basename).startswith(__airflow_config.release.version ~ '-')
