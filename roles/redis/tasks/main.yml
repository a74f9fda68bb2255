---
- name: The host is prepared
  ansible.builtin.include_role:
    name: lineage.stack.stack_host
  when: __stack_host_done is not defined

- name: The settings are known
  lineage.stack.settings:
    role: redis
  register: __redis_settings

- name: Redis is installed
  lineage.stack.packages:
    names: [redis-server]
    mask: [redis-server.service]
    network: "{{ __stack_host_settings.value.network }}"
  when: "'redis-server' not in __stack_host_facts.packages"

- name: Redis is configured
  lineage.stack.files:
    files:
      - path: /etc/lineage-stack/redis/redis.conf
        template: redis.conf.j2
      - path: /etc/lineage-stack/redis/password.conf
        content: |
          requirepass "{{ __redis_settings.value.password | lineage.stack.hex_escaped }}"
        group: redis
        mode: "0640"
        secret: true
      - path: /etc/lineage-stack/redis/cli.env
        content: "{{ {'REDISCLI_AUTH': __redis_settings.value.password} | lineage.stack.to_env_file }}"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/lineage-redis.service
        template: lineage-redis.service.j2
  register: __redis_files

- name: Redis runs
  lineage.stack.services:
    units:
      - name: lineage-redis.service
        watch: [/etc/lineage-stack/redis]
        reload_on: ["{{ __redis_settings.value.certificate }}"]
    pending: "{{ __redis_files.paths }}"
