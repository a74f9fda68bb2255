---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.stack_host
  when: __stack_host_done is not defined

- name: The settings are known
  lineage.stack.settings:
    role: postgresql
  register: __postgresql_settings

- name: PostgreSQL is there
  ansible.builtin.import_tasks: install.yml

- name: Other hosts can log in, over TLS alone
  when:
    - __postgresql_settings.value.remote
    - not (ansible_check_mode and __postgresql_packages is changed)
  block:
    - name: PostgreSQL can read the host's key
      ansible.builtin.user:
        name: postgres
        groups: [lineage-tls]
        append: true
      when: not (ansible_check_mode and __tls_files | default({}) is changed)

    # The rule names no client, so that a new worker needs no change here.
    - name: PostgreSQL admits the databases' owners
      ansible.builtin.blockinfile:
        path: "{{ __postgresql_folder }}/pg_hba.conf"
        marker: "# {mark} lineage.stack"
        block: |
          {% for database in __postgresql_settings.value.databases %}
          hostssl "{{ database.name }}" "{{ database.user }}" all scram-sha-256
          {% endfor %}

- name: PostgreSQL is configured
  lineage.stack.files:
    files:
      - path: "{{ __postgresql_folder }}/conf.d/lineage-stack.conf"
        template: postgresql.conf.j2
        group: postgres
        mode: "0640"
  register: __postgresql_files

- name: PostgreSQL runs
  lineage.stack.services:
    units:
      - name: postgresql@{{ __postgresql_major }}-main.service
        watch: ["{{ __postgresql_folder }}/conf.d/lineage-stack.conf"]
        reload_on: ["{{ __postgresql_folder }}/pg_hba.conf", /etc/lineage-stack/tls/ca.pem, /etc/lineage-stack/tls/host.pem]
    pending: "{{ __postgresql_files.paths }}"

- name: The databases and their owners exist
  lineage.stack.postgresql_databases:
    port: "{{ __postgresql_settings.value.port }}"
    databases: "{{ __postgresql_settings.value.databases }}"
