---
- name: Marquez has its own database
  when: not __marquez_config.database.external
  block:
    - name: Marquez's database runs
      lineage.stack.services:
        units: "{{ __marquez_database_units }}"
        pending: "{{ __marquez_files.paths }}"

    # The image reads the password only when it creates the database.
    - name: Marquez's database has the current password
      lineage.stack.postgresql_databases:
        container: marquez-db
        superuser: "{{ __marquez_config.database.user }}"
        databases:
          - name: "{{ __marquez_config.database.name }}"
            user: "{{ __marquez_config.database.user }}"
            password: "{{ __marquez_secrets.secrets.marquez_db_password }}"

- name: Marquez's server and UI run
  lineage.stack.services:
    units: "{{ (__marquez_database_units + __marquez_server_units) | selectattr('name', 'in', __marquez_config.units) }}"
    exclusive: [marquez-db.service, marquez-web.service]
    pending: "{{ __marquez_files.paths }}"
    timeout: 900
