---
__postgresql_majors:
  debian-12: "15"
  debian-13: "17"
  ubuntu-24.04: "16"
# An existing cluster keeps its version, also after an upgrade of the system.
__postgresql_major: "{{ __stack_host_facts.postgresql or __postgresql_majors[__stack_host_facts.system] }}"
__postgresql_folder: /etc/postgresql/{{ __postgresql_major }}/main
