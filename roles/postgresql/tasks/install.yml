---
- name: PostgreSQL is installed
  lineage.stack.packages:
    names: ["postgresql-{{ __postgresql_major }}"]
    network: "{{ __stack_host_settings.value.network }}"
  when: ('postgresql-' ~ __postgresql_major) not in __stack_host_facts.packages
  async: "{{ __stack_head_start | default(0) }}"
  poll: 0
  register: __postgresql_packages
