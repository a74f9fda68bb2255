---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.stack_host
  when: __stack_host_done is not defined

- name: The engine is there
  ansible.builtin.import_tasks: install.yml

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
    restart: "{{ __docker_engine_settings.value.may_restart or not __stack_host_facts.containers | default([]) }}"
  register: __docker_engine_service

- name: The summary says that the engine's restart is pending
  ansible.builtin.set_fact:
    __stack_notices: "{{ __stack_notices | default([]) + [__docker_engine_pending] }}"
    __docker_engine_notice: "{{ __docker_engine_pending }}"
  when: __docker_engine_service.stale | length > 0 and __docker_engine_notice is not defined
