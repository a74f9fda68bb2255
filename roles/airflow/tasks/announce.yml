---
# Under --limit, a new worker's canary task must still reach the hosts that parse the DAGs.
- name: Schedulers outside this play know the canary's workers
  lineage.stack.ensure:
    files:
      - path: /opt/airflow/code/canary.json
        content: "{{ lookup('lineage.stack.settings', 'airflow', 'canary_manifest') }}"
  delegate_to: "{{ item }}"
  loop: "{{ __airflow_config.schedulers | difference(ansible_play_hosts_all) }}"
  run_once: true  # noqa: run-once[task]
