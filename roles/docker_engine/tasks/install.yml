---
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
  async: "{{ __stack_head_start | default(0) }}"
  poll: 0
