---
- name: The units of roles that the host has left are gone
  lineage.stack.ensure:
    exclusive: "{{ _common_host.retired_units }}"
    drain_timeout: "{{ __common_settings.drain.drain_timeout }}"
    kill_tasks: "{{ __common_settings.drain.kill_tasks }}"
