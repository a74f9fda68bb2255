---
- name: The host has git
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: [git, openssh-client]

# One host resolves a branch, so that all get the same commit even if the branch moves meanwhile.
- name: The DAGs' version in git is one commit
  lineage.stack.git_snapshot: &snapshot
    root: /opt/airflow/git
    url: "{{ __airflow_config.code.git.git }}"
    version: "{{ __airflow_commit.commit | default(__airflow_config.code.git.version) }}"
    subdir: "{{ __airflow_config.code.git.subdir }}"
    deploy_key: "{{ __airflow_config.code.git.deploy_key }}"
    known_hosts: "{{ __airflow_config.code.git.known_hosts }}"
    replaces: "{{ __airflow_config.code.git.replaces }}"
    layout: "{{ __airflow_config.code.git.layout }}"
    requirements: "{{ __airflow_config.code.git.requirements }}"
    network: "{{ _common_network }}"
  run_once: true  # noqa: run-once[task]
  register: __airflow_commit

- name: The DAGs' commit is on the host
  lineage.stack.git_snapshot: *snapshot
  register: __airflow_git
