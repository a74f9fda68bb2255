---
- name: Other hosts can log in, over TLS alone
  when: __postgresql_settings.remote
  block:
    - name: The host has the agent, which renews its certificate
      ansible.builtin.include_role:
        name: lineage.stack.lineage_agent
        tasks_from: install

    - name: The host has a certificate
      ansible.builtin.include_role:
        name: lineage.stack.tls
        tasks_from: deploy

    - name: PostgreSQL admits other hosts
      ansible.builtin.include_tasks: admit.yml

- name: PostgreSQL runs
  ansible.builtin.import_tasks: deploy.yml
