---
__marquez_config: "{{ __marquez_settings.value }}"
# What every container gets. The unit's journal takes the output, which bounds it.
__marquez_run: >-
  /usr/bin/docker run --rm --network marquez --log-driver none
  --read-only --tmpfs /tmp --cap-drop ALL --security-opt no-new-privileges
__marquez_database_units:
  - name: marquez-firewall.service
  - name: marquez-network.service
  - name: marquez-db.service
    digest: "{{ __marquez_images.ids.db | default('') }}"
__marquez_server_units:
  - name: marquez.service
    watch: "{{ ['/etc/marquez/marquez.yml', '/etc/marquez/marquez.env', __marquez_config.database.trust] | select | list }}"
    digest: "{{ __marquez_images.ids.server }}"
    url: http://127.0.0.1:{{ __marquez_config.admin_port }}/healthcheck
  - name: marquez-web.service
    digest: "{{ __marquez_images.ids.web | default('') }}"
    url: http://127.0.0.1:{{ __marquez_config.web_port }}/healthcheck
