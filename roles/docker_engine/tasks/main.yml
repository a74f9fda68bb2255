---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.stack_host
  when: __stack_host_done is not defined

- name: The settings are known
  lineage.stack.settings:
    role: docker_engine
  register: __docker_engine_settings

# Where the kernel has AppArmor on, no container starts without its tools.
- name: An engine is installed
  lineage.stack.packages:
    names: >-
      {{ __docker_engine_settings.value.packages
         or __docker_engine_packages[__stack_host_facts.system] + (['apparmor'] if __stack_host_facts.apparmor else []) }}
    network: "{{ __stack_host_settings.value.network }}"
  when: not __stack_host_facts.docker

- name: The engine uses the proxy, if there is one
  lineage.stack.files:
    files:
      - path: /etc/lineage-stack/docker-proxy.env
        state: "{{ 'file' if __docker_engine_settings.value.proxy else 'absent' }}"
        content: "{{ __docker_engine_settings.value.proxy | lineage.stack.to_env_file }}"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/docker.service.d/lineage-stack.conf
        state: "{{ 'file' if __docker_engine_settings.value.proxy else 'absent' }}"
        content: |
          [Service]
          EnvironmentFile=/etc/lineage-stack/docker-proxy.env
  register: __docker_engine_files

- name: The engine runs
  lineage.stack.services:
    units:
      - name: docker.service
        watch: [/etc/lineage-stack/docker-proxy.env, /usr/local/share/ca-certificates/lineage-stack.crt]
    pending: "{{ __docker_engine_files.paths }}"
