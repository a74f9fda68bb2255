---
__docker_engine_settings: "{{ lookup('lineage.stack.settings', 'docker_engine') }}"
__docker_engine_pending: >-
  Docker on {{ inventory_hostname }} does not use the new stack_proxy or stack_ca_cert yet, because its restart would stop
  the containers {{ _common_host.containers | join(', ') }}. To allow it, add -e stack_allow=docker_restart.
