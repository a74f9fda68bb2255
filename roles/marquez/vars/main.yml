---
__marquez_config: "{{ lookup('lineage.stack.settings', 'marquez') }}"
__marquez_size: >-
  {{ lookup('lineage.stack.settings', 'marquez', 'size',
            memory_mb=_common_host.hardware.memory_mb, cores=_common_host.hardware.cores) }}
__marquez_access: "{{ lookup('lineage.stack.settings', 'marquez', 'firewall') }}"
__marquez_firewall:
  ports: "{{ __marquez_access.ports }}"
  allowed: "{{ __marquez_access.accounts + __marquez_access.users }}"
  login: "{{ ansible_user | default(none, true) }}"
  denied: "{{ __marquez_access.denied }}"
  denied_units: "{{ __marquez_access.denied_units }}"
# The image reads the password only when it creates the database.
__marquez_database:
  container: marquez-db
  superuser: "{{ __marquez_config.database.user }}"
  databases:
    - name: "{{ __marquez_config.database.name }}"
      user: "{{ __marquez_config.database.user }}"
      password: "{{ __marquez_secrets.secrets.marquez_db_password }}"
__marquez_pull_advice: >-
  Docker does not use the new stack_proxy or stack_ca_cert yet, because its restart would stop other containers.
  To allow it, add -e stack_allow=docker_restart.
# What every container gets. The unit's journal takes the output, which bounds it.
__marquez_run: >-
  /usr/bin/docker run --rm --network marquez --log-driver none
  --read-only --tmpfs /tmp --cap-drop ALL --security-opt no-new-privileges
# PostgreSQL itself reads a new file first, so a mistyped setting stops the play and not the server.
__marquez_check_config: >-
  docker run --rm --network none --user 999:999 --volume "$0:/etc/marquez/postgresql.conf:ro" --entrypoint postgres
  "$1" -D /tmp -C port -c config_file=/etc/marquez/postgresql.conf
__marquez_database_units:
  - name: marquez-firewall.service
  - name: marquez-network.service
  - name: marquez-db.service
    watch: [/etc/marquez/postgresql.conf]
    digest: "{{ __marquez_images.ids.db | default('') }}"
__marquez_server_units:
  - name: marquez.service
    watch: "{{ ['/etc/marquez/marquez.yml', '/etc/marquez/marquez.env', __marquez_config.database.trust] | select | list }}"
    digest: "{{ __marquez_images.ids.server }}"
    url: http://127.0.0.1:{{ __marquez_config.admin_port }}/healthcheck
  - name: marquez-web.service
    digest: "{{ __marquez_images.ids.web | default('') }}"
    url: http://127.0.0.1:{{ __marquez_config.web_port }}/healthcheck
