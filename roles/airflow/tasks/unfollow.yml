---
- name: No timer follows a branch
  lineage.stack.ensure:
    exclusive: [lineage-follow.*]

- name: The follower and its deploy key are gone
  lineage.stack.ensure:
    files:
      - {path: /opt/airflow/follower, state: absent}
      - {path: /etc/lineage-stack/follow.json, state: absent}
