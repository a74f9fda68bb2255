---
- name: A timer follows the DAGs' branch
  lineage.stack.ensure:
    code:
      root: /opt/airflow/follower
      live: /opt/airflow/follower/current
      folders: "{{ __airflow_follower.folders }}"
      bytecode: true
      switch: [/opt/airflow/follower/current]
    files:
      - path: /etc/lineage-stack/follow.json
        content: >-
          {{ {'note': __airflow_follower.note, 'source': __airflow_follower.source | combine({'network': _common_network})}
             | combine(lookup('lineage.stack.settings', 'lineage_plan', 'enforced')) | to_json(sort_keys=true) }}
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/lineage-follow.service
        template: lineage-follow.service.j2
      - path: /etc/systemd/system/lineage-follow.timer
        template: lineage-follow.timer.j2
    units:
      - name: lineage-follow.timer
