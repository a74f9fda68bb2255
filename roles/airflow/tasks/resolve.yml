---
- name: The Python requirements are read
  lineage.stack.python_recipes:
    requirements: "{{ __airflow_git.requirements | default(none) }}"
    repository: "{{ __airflow_git.repository | default(none) }}"
    system: "{{ _common_host.system }}"
  register: __airflow_asked

# The first host to ask has them resolved, and the store's lock makes the others find the result.
- name: The Python requirements are resolved, once for all hosts
  lineage.stack.python_lock:
    recipes: "{{ __airflow_asked.recipes }}"
    python: "{{ __airflow_asked.python }}"
    system_packages: "{{ __airflow_system_packages }}"
    network: "{{ lookup('lineage.stack.settings', 'stack_host', 'network', host=__airflow_asked.resolver) }}"
  delegate_to: "{{ __airflow_asked.resolver }}"
  when: __airflow_asked.recipes | length > 0
  register: __airflow_resolved

- name: What the resolution added and moved is shown
  lineage.stack.show:
    lines: "{{ __airflow_resolved.report | default([]) }}"
