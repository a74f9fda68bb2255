---
- name: PostgreSQL runs, with its databases and their owners
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: ["postgresql-{{ _common_host.postgresql }}"]
    files:
      - path: "{{ __postgresql_folder }}/conf.d/lineage-stack.conf"
        template: postgresql.conf.j2
        group: postgres
        mode: "0640"
    units:
      - name: postgresql@{{ _common_host.postgresql }}-main.service
        watch: ["{{ __postgresql_folder }}/conf.d/lineage-stack.conf"]
        reload_on: ["{{ __postgresql_folder }}/pg_hba.conf", /etc/lineage-stack/tls/ca.pem, /etc/lineage-stack/tls/host.pem]
    postgresql:
      port: "{{ __postgresql_settings.port }}"
      databases: "{{ __postgresql_settings.databases }}"
