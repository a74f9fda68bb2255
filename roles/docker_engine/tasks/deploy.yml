---
- name: The Docker engine runs, through the proxy if there is one
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: "{{ [] if _common_host.docker else __docker_engine_settings.packages or _common_host.docker_packages }}"
    files:
      - path: /etc/lineage-stack/docker-proxy.env
        state: "{{ 'file' if __docker_engine_settings.proxy else 'absent' }}"
        content: "{{ __docker_engine_settings.proxy | lineage.stack.to_env_file }}"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/docker.service.d/lineage-stack.conf
        state: "{{ 'file' if __docker_engine_settings.proxy else 'absent' }}"
        content: |
          [Service]
          EnvironmentFile=/etc/lineage-stack/docker-proxy.env
    units:
      - name: docker.service
        watch: [/etc/lineage-stack/docker-proxy.env, /usr/local/share/ca-certificates/lineage-stack.crt]
    restart: "{{ __docker_engine_settings.may_restart or not _common_host.containers }}"
  register: _docker_engine_result
