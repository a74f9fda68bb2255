---
__docker_engine_packages:
  debian-12: [docker.io]
  debian-13: [docker.io, docker-cli]
  ubuntu-24.04: [docker.io]
__docker_engine_pending: >-
  Docker on {{ inventory_hostname }} does not use the new stack_proxy or stack_ca_cert yet, because its restart would stop
  the containers {{ __stack_host_facts.containers | default([]) | join(', ') }}. To allow it, add -e stack_allow=docker_restart.
