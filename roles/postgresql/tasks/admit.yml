---
- name: PostgreSQL is installed, and can read the host's key
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: ["postgresql-{{ _common_host.postgresql }}"]
    users:
      - {name: postgres, groups: [lineage-tls]}
  register: __postgresql_installed

# The rule names no client, so that a new worker needs no change here.
- name: PostgreSQL admits the databases' owners from other hosts, over TLS alone
  ansible.builtin.blockinfile:
    path: "{{ __postgresql_folder }}/pg_hba.conf"
    marker: "# {mark} lineage.stack"
    block: |
      {% for database in __postgresql_settings.databases %}
      hostssl "{{ database.name }}" "{{ database.user }}" all scram-sha-256
      {% endfor %}
  when: not (ansible_check_mode and __postgresql_installed is changed)
