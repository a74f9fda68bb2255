---
__docker_engine_packages:
  debian-12: [docker.io]
  debian-13: [docker.io, docker-cli]
  ubuntu-24.04: [docker.io]
