---
- name: Redis runs
  lineage.stack.ensure:
    network: "{{ _common_network }}"
    packages: [redis-server]
    mask: [redis-server.service]
    files:
      - path: /etc/lineage-stack/redis/redis.conf
        template: redis.conf.j2
      - path: /etc/lineage-stack/redis/password.conf
        content: |
          requirepass "{{ __redis_password | lineage.stack.hex_escaped }}"
        group: redis
        mode: "0640"
        secret: true
      - path: /etc/lineage-stack/redis/cli.env
        content: "{{ {'REDISCLI_AUTH': __redis_password} | lineage.stack.to_env_file }}"
        mode: "0600"
        secret: true
      - path: /etc/systemd/system/lineage-redis.service
        template: lineage-redis.service.j2
    units:
      - name: lineage-redis.service
        watch: [/etc/lineage-stack/redis]
        reload_on: ["{{ __redis_settings.certificate }}"]
