---
__postgresql_settings: "{{ lookup('lineage.stack.settings', 'postgresql', managed=_postgresql_managed_databases | default([])) }}"
__postgresql_folder: /etc/postgresql/{{ _common_host.postgresql }}/main
