---
- name: Marquez has its files, its firewall and its database
  lineage.stack.ensure:
    # The firewall names accounts by number, so these cannot wait for their own roles.
    users:
      - {each: "{{ __marquez_access.accounts }}", home: /nonexistent}
    files:
      # Only root passes this folder. The files in it are mounted into containers that run as other users.
      - path: /etc/marquez
        state: directory
        mode: "0700"
      - path: /etc/marquez/marquez.yml
        template: marquez.yml.j2
      - path: /etc/marquez/marquez.env
        content: "MARQUEZ_DB_PASSWORD={{ __marquez_secrets.secrets.marquez_db_password | lineage.stack.yaml_escaped }}\n"
        mode: "0600"
        secret: true
      - path: /etc/marquez/db-ca.pem
        state: "{{ 'file' if __marquez_config.database.ca_cert else 'absent' }}"
        content: "{{ __marquez_config.database.ca_cert }}"
      - path: /etc/marquez/db-password
        if: "{{ not __marquez_config.database.external }}"
        content: "{{ __marquez_secrets.secrets.marquez_db_password }}"
        owner: "999"
        mode: "0400"
        secret: true
      - path: /etc/marquez/postgresql.conf
        if: "{{ not __marquez_config.database.external }}"
        template: postgresql.conf.j2
        validate: [sh, -c, "{{ __marquez_check_config }}", "%s", "{{ __marquez_config.images.db | default('') }}"]
      - path: "{{ __marquez_config.data_dir }}"
        state: directory
        mode: "0700"
        keep: true
      - path: "{{ __marquez_config.data_dir }}/postgres"
        if: "{{ not __marquez_config.database.external }}"
        state: directory
        owner: "999"
        group: "999"
        mode: "0700"
      - path: /etc/systemd/system/marquez-firewall.service
        template: marquez-firewall.service.j2
      - path: /etc/systemd/system/marquez-network.service
        template: marquez-network.service.j2
      - path: /etc/systemd/system/marquez-db.service
        if: "{{ not __marquez_config.database.external }}"
        template: marquez-db.service.j2
      - path: /etc/systemd/system/marquez.service
        template: marquez.service.j2
      - path: /etc/systemd/system/marquez-web.service
        if: "{{ __marquez_config.web }}"
        template: marquez-web.service.j2
    firewall: "{{ __marquez_firewall }}"
    units: "{{ __marquez_database_units | selectattr('name', 'in', __marquez_config.units) }}"
    postgresql: "{{ omit if __marquez_config.database.external or __marquez_restoring is defined else __marquez_database }}"
  register: __marquez_files
